"""The Golf player that reads the whole table."""
