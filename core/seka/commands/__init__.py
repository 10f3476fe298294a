"""Seka's commands."""
