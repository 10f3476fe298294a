"""Loading a user's strategy from a Python file, as in `-s mine.py:function:bluff=0.1`."""

import inspect
import os
import sys
import types
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from functools import lru_cache, partial
from numbers import Real

from ..errors import InputError, brief_repr, error_context, unknown_name_error
from ..inputs.specs import ParsedSpec
from ..inputs.text import read_text
from ..inputs.validators import BOOLEAN
from .callbacks import StrategyFunction, error_line, error_summary
from .sibling_modules import module_name, own_numba_cache, siblings_in

MAX_SCRIPT = 10_000_000  # characters
_DEFAULT_FUNCTION = "strategy"


def load_function(spec: ParsedSpec) -> StrategyFunction:
    """Run the file that a spec names, and return its function with the parameters bound."""
    source = read_text(spec.name, MAX_SCRIPT)
    with error_context(spec.name):
        folder = os.path.dirname(os.path.abspath(spec.name))
        return _load(folder, spec.name, source, spec.function, tuple(spec.options.items()))


@lru_cache(maxsize=64)  # the same text gives the same object, so its tables are built only once
def _load(
    folder: str, path: str, source: str, name: str | None, options: tuple[tuple[str, str], ...]
) -> StrategyFunction:
    function = _pick_function(_execute(folder, path, source), name)
    if not options:
        return function
    return partial(function, **_read_parameters(function, dict(options)))


def _execute(folder: str, path: str, source: str) -> types.ModuleType:
    """Run the source as a module that can import the files beside it."""
    siblings = siblings_in(folder)
    module = types.ModuleType(module_name(os.path.abspath(path)))
    vars(module).update(__file__=path, __builtins__=siblings.builtins)
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    try:
        # Anything that the file prints must stay out of the results.
        with redirect_stdout(sys.stderr), siblings.on_the_path(), own_numba_cache(folder):
            exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"line {error_line(error, path)}: {error_summary(error)}") from None
    return module


def _pick_function(module: types.ModuleType, name: str | None) -> StrategyFunction:
    """Return the named function, or else the file's only public one, or else `strategy`."""
    public = _public_functions(module)
    if not name:
        name = public[0] if len(public) == 1 else _DEFAULT_FUNCTION
    function = vars(module).get(name)
    if callable(function):
        return function  # type: ignore[no-any-return]
    if name != _DEFAULT_FUNCTION:
        raise unknown_name_error("function", name, public)
    advice = f"name one of {', '.join(public)} after a colon" if public else "define strategy(view)"
    raise InputError(f"there is no function called strategy; {advice}")


def _public_functions(module: types.ModuleType) -> list[str]:
    """Return the names of the public functions that the module defines, rather than imports."""
    names = []
    for name, value in vars(module).items():
        if name.startswith("_") or not callable(value) or isinstance(value, type):
            continue
        if getattr(value, "__module__", None) == module.__name__:
            names.append(name)
    return names


def _read_parameters(function: StrategyFunction, options: Mapping[str, str]) -> dict[str, object]:
    """Return the spec's options as keyword arguments for the function."""
    parameters = list(inspect.signature(function).parameters.values())[1:]  # the first is the view
    defaults = {}
    takes_any_keyword = False
    for parameter in parameters:
        if parameter.kind == parameter.VAR_KEYWORD:
            takes_any_keyword = True
        else:
            defaults[parameter.name] = parameter.default
    for key in options:
        if key not in defaults and not takes_any_keyword:
            raise unknown_name_error("parameter", key, defaults)
    return {key: _read_value(key, text, defaults.get(key)) for key, text in options.items()}


def _read_value(key: str, text: str, default: object) -> object:
    """Convert a parameter's text, using the type of its default as a guide."""
    if isinstance(default, str):
        return text
    if isinstance(default, bool) or text.lower() in ("true", "false"):
        return BOOLEAN.read(key, text)
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(text)
    if isinstance(default, Real):
        raise InputError(f"{key} must be a number, not {brief_repr(text)}")
    return text
