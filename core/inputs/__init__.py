"""Reading what users type and save. Nothing here knows a game."""
