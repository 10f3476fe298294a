"""Ukrainian Poker, a four-card Golf. Each function returns the rows of the command with its name."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so that a quick command never pays for numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
