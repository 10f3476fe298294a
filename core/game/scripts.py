"""Loading a strategy from a Python file."""

import inspect
import os
import sys
import types
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import lru_cache, partial
from numbers import Real

from ..errors import InputError, brief_repr, error_context, unknown_name_error
from ..inputs.specs import ParsedSpec
from ..inputs.text import read_text
from ..inputs.validators import BOOLEAN
from .callbacks import StrategyFunction, error_line, error_summary
from .sibling_modules import module_name, own_numba_cache, siblings_in

MAX_SCRIPT = 10_000_000


def load_function(spec: ParsedSpec) -> StrategyFunction:
    """The function that a `.py` spec names, with its parameters set."""
    source = read_text(spec.name, MAX_SCRIPT)
    with error_context(spec.name):
        folder = os.path.dirname(os.path.abspath(spec.name))
        return _load(folder, spec.name, source, spec.function, tuple(spec.options.items()))


@lru_cache(maxsize=64)  # the same text gives the same object, so that its tables are made once
def _load(
    folder: str, path: str, source: str, name: str | None, options: tuple[tuple[str, str], ...]
) -> StrategyFunction:
    module, siblings = types.ModuleType(module_name(os.path.abspath(path))), siblings_in(folder)
    vars(module).update(__file__=path, __builtins__=siblings.builtins)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        with redirect_stdout(sys.stderr), siblings.on_the_path(), own_numba_cache(folder):
            exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"line {error_line(error, path)}: {error_summary(error)}") from None
    function = _pick_function(module, name)
    return partial(function, **_parameters(function, dict(options))) if options else function


def _pick_function(module: types.ModuleType, name: str | None) -> StrategyFunction:
    own = {
        key: value
        for key, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    }
    public = [key for key in own if not key.startswith("_") and not isinstance(own[key], type)]
    name = name or (public[0] if len(public) == 1 else "strategy")
    if callable(function := vars(module).get(name)):
        return function  # type: ignore[no-any-return]
    if name != "strategy":
        raise unknown_name_error("function", name, public)
    found = f"name one of {', '.join(public)} after a colon" if public else "define strategy(view)"
    raise InputError(f"there is no function called strategy; {found}")


def _parameters(function: StrategyFunction, options: Mapping[str, str]) -> dict[str, object]:
    accepted = list(inspect.signature(function).parameters.values())[1:]
    defaults = {each.name: each.default for each in accepted if each.kind != each.VAR_KEYWORD}
    for key in options:
        if key not in defaults and len(defaults) == len(accepted):
            raise unknown_name_error("parameter", key, defaults)
    return {key: _literal(key, text, defaults.get(key)) for key, text in options.items()}


def _literal(key: str, text: str, default: object) -> object:
    if isinstance(default, str):
        return text
    if isinstance(default, bool) or text.lower() in ("true", "false"):
        return BOOLEAN.read(key, text)
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    if isinstance(default, Real):
        raise InputError(f"{key} must be a number, not {brief_repr(text)}")
    return text
