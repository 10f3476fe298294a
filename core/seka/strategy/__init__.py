"""What a Seka strategy is, and those that need no solving."""
