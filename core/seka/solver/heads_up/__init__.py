"""Discounted CFR on the whole game tree, for two players."""
