"""What all games share: strategies, seating, logs, and the commands that need no more."""
