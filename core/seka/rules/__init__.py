"""The rules of Seka."""
