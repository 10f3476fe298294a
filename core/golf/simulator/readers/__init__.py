"""The Golf players that read the whole table: `expert` and `winner`."""
