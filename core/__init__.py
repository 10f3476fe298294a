"""Simulator and odds calculator for Ukrainian Poker (`cardodds.golf`) and Seka (`cardodds.seka`).

The public API is the names in `__all__` here and in those two packages.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, so that a quick
# command does not wait for numba to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
