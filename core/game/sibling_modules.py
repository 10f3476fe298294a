"""The modules beside a strategy file. Two folders may each have a `params.py`, so each is a private package."""

import builtins
import functools
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

from .. import cache, stored


def module_name(path: str) -> str:
    """It is the same in every process, as numba's cache finds a function's module by name."""
    return f"cardodds_strategy_{stored.json_digest(path)[:12]}"


@contextmanager
def own_numba_cache(folder: str) -> Iterator[None]:
    """The user's own `import` gives a module another name than ours, so the two cannot share compiled code."""
    from numba import config

    usual = config.CACHE_DIR
    config.CACHE_DIR = os.path.join(
        cache.kernel_folder() or os.path.join(folder, "__pycache__"), "strategies"
    )
    try:
        yield
    finally:
        config.CACHE_DIR = usual


class Siblings:
    """Code that runs with `builtins` finds these modules by their plain names, whenever it imports them."""

    def __init__(self, folder: str) -> None:
        self._folder, self._package = folder, module_name(folder)
        self._is_sibling = functools.cache(self._look_for)
        self.builtins = vars(builtins) | {"__import__": self._import}
        sys.modules[self._package] = module_from_spec(
            ModuleSpec(self._package, None, is_package=True)
        )
        sys.modules[self._package].__path__.append(folder)
        sys.meta_path.insert(0, self)

    def _look_for(self, name: str) -> bool:
        if (spec := PathFinder.find_spec(name, [self._folder])) is None:
            return False
        if loaded := sys.modules.get(
            name
        ):  # the caller's own copy is shared, and the standard library stays itself
            return (
                name not in sys.stdlib_module_names
                and bool(spec.origin)
                and getattr(loaded, "__file__", 0) != spec.origin
            )
        return bool(spec.origin) or not getattr(
            find_spec(name), "origin", None
        )  # a bare folder hides nothing

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level or not self._is_sibling(top):
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self._package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{top}"]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """As Python finds a sibling, but its own imports are to come here too."""
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{self._package}.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self.builtins)
        return spec

    @contextmanager
    def on_the_path(self) -> Iterator[None]:
        """As when Python runs a script, for what imports without a statement: `import_module`, `pickle`."""
        before = set(sys.modules)
        sys.path.insert(0, self._folder)
        try:
            yield
        finally:
            sys.path.remove(self._folder)
            new = set(sys.modules) - before
            own = {name for name in new if "." not in name and self._is_found_here(name)}
            for name in new:
                if name.partition(".")[0] in own:
                    del sys.modules[name]

    def _is_found_here(self, name: str) -> bool:
        spec = PathFinder.find_spec(name, [self._folder])
        return spec is not None and spec.origin == getattr(sys.modules[name], "__file__", None)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        with own_numba_cache(os.path.dirname(self.path)):
            super().exec_module(module)


siblings_in = functools.cache(Siblings)
