"""Seka, compiled."""
