"""Reports as tables, CSV, JSON and charts."""
