"""Letting a strategy file import the modules beside it.

Two strategies in different folders may each have a `params.py`, so the folders cannot share
`sys.path`. Each folder becomes a private package instead. Its code runs with its own `__import__`,
which turns `import params` into an import from that package, even inside a function.
"""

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
    """Return the private module name for a file or folder.

    It is the same in every process, because numba's cache finds a function's module by name.
    """
    return f"cardodds_strategy_{stored.json_digest(path)[:12]}"


@contextmanager
def own_numba_cache(folder: str) -> Iterator[None]:
    """Give the numba functions that are defined in the block a separate cache.

    A user's own `import` names a module differently from ours, so compiled code cannot be shared.
    """
    from numba import config

    previous = config.CACHE_DIR
    parent = cache.kernel_folder() or os.path.join(folder, "__pycache__")
    config.CACHE_DIR = os.path.join(parent, "strategies")
    try:
        yield
    finally:
        config.CACHE_DIR = previous


class Siblings:
    """The private package of one folder, and its finder on `sys.meta_path`.

    Code that runs with `builtins` as its `__builtins__` imports the folder's modules by their
    plain names.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._package = module_name(folder)
        self._is_sibling = functools.cache(self._resolves_to_folder)
        self.builtins = vars(builtins) | {"__import__": self._import}
        package = module_from_spec(ModuleSpec(self._package, None, is_package=True))
        package.__path__.append(folder)
        sys.modules[self._package] = package
        sys.meta_path.insert(0, self)

    def _resolves_to_folder(self, name: str) -> bool:
        """Return whether a top-level name should be imported from the private package."""
        spec = PathFinder.find_spec(name, [self._folder])
        if spec is None:
            return False
        is_bare_folder = not spec.origin
        if loaded := sys.modules.get(name):
            # If the calling program has imported this very file, that module is shared with it.
            is_same_file = getattr(loaded, "__file__", None) == spec.origin
            return not (name in sys.stdlib_module_names or is_bare_folder or is_same_file)
        if is_bare_folder:  # as in Python, a folder with no __init__.py hides no installed package
            return not getattr(find_spec(name), "origin", None)
        return True

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """Import as `__import__` does, but take siblings from the private package."""
        top_level = name.partition(".")[0]
        if level or not self._is_sibling(top_level):
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self._package}.{name}", globals, locals, fromlist)
        # `import a.b` binds `a`, and not the private package above it.
        return module if fromlist else sys.modules[f"{self._package}.{top_level}"]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module of the private package, with a loader that gives it our `builtins` too."""
        if not name.startswith(f"{self._package}."):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SiblingLoader(name, spec.loader.path, self.builtins)
        return spec

    @contextmanager
    def on_the_path(self) -> Iterator[None]:
        """Put the folder on `sys.path` for the block, as Python does when it runs a script.

        That serves what imports without a statement, such as `import_module` and `pickle`.
        Modules that were found in the folder are then forgotten, so no other strategy gets them.
        """
        modules_before = set(sys.modules)
        sys.path.insert(0, self._folder)
        try:
            yield
        finally:
            sys.path.remove(self._folder)
            imported = set(sys.modules) - modules_before
            siblings = {name for name in imported if "." not in name and self._was_found_here(name)}
            for name in imported:
                if name.partition(".")[0] in siblings:
                    del sys.modules[name]

    def _was_found_here(self, name: str) -> bool:
        spec = PathFinder.find_spec(name, [self._folder])
        return spec is not None and spec.origin == getattr(sys.modules[name], "__file__", None)


class _SiblingLoader(SourceFileLoader):
    """Runs a sibling module with its folder's `__import__` and a separate numba cache."""

    def __init__(self, name: str, path: str, builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        with own_numba_cache(os.path.dirname(self.path)):
            super().exec_module(module)


@functools.cache
def siblings_in(folder: str) -> Siblings:
    """Return the one `Siblings` of a folder."""
    return Siblings(folder)
