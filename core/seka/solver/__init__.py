"""Heads-up Seka: its equilibrium, best responses and advice."""
