"""Solving Seka at a full table, and finding how much a strategy loses there."""
