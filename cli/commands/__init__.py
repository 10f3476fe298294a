"""Each command's flags."""
