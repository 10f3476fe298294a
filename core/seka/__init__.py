"""Seka, a three-card betting game.

Each function is the command of the same name, and returns its rows in a `Report`. There are two
exceptions: `policy` returns the probability of each move that a strategy makes in a `State`, and
`outcomes` returns every hand of a `simulate` as NumPy arrays.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, so that a quick
# command does not wait for numba to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
