"""Public names that load on first use, so that a quick command never pays for numba."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module


def exports(package: str, homes: Mapping[str, str]) -> Callable[[str], object]:
    """A module `__getattr__` that finds each name in its home module. A name that is its home is a module.

    `dir()` of the package lists them too.
    """
    names = vars(sys.modules[package])
    names["__dir__"] = lambda: [*names.keys() | homes.keys()]

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{homes[name]}")
        return module if homes[name] == name else getattr(module, name)

    return load
