"""Every name that a game answers to, and its package."""

GAMES = {"golf": "golf", "ukrainian": "golf", "seka": "seka"}
