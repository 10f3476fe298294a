"""Monte Carlo CFR on a growing tree, for any number of players."""
