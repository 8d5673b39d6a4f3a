"""One summary of many documents. Each is sketched, and only the few that matter are read closely."""
