"""Each command's flags and help text. The library checks their values and holds the defaults."""
