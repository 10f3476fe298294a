"""The list of games, for the command line and for plans."""

# Each name that can be typed, and the game's package.
GAMES = {"golf": "golf", "ukrainian": "golf", "seka": "seka"}
