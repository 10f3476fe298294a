"""The compiled Seka simulator."""
