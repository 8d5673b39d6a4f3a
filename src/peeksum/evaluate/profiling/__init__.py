"""Where one model's time goes on this machine."""
