"""Working out what moves and strategies are worth, for the commands that ask."""
