"""Solved strategies and solver checkpoints on the disk, in every released format."""
