"""Solving Seka, and finding what a strategy loses to a best response."""
