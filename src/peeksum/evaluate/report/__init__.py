"""Results as people read them: pages, charts and spreadsheets."""
