"""The base class of each game's rules: validation, presets, TOML files and short descriptions."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, ClassVar, Self

from ..errors import InputError, brief_repr, error_context, unknown_name_error
from ..files import FilePath
from .cards import JOKER, JOKER_RANK, RANKS
from .toml import read_toml
from .validators import Validator, integer_between

RULES_FORMAT = 1
DEFAULT_PRESET = "classic"

_RANKS_FROM_ACE = "A" + RANKS[:-1] + JOKER_RANK


class RankTable(Mapping[str, int]):
    """A frozen, hashable mapping from some ranks to numbers.

    It holds the ranks that were `named`, on top of the defaults in `base`.
    """

    def __init__(self, named: Mapping[str, int], base: Mapping[str, int]) -> None:
        self.named = named
        self.base = base
        numbers = {**base, **named}
        self._numbers = {rank: numbers[rank] for rank in _RANKS_FROM_ACE if rank in numbers}

    def __getitem__(self, rank: str) -> int:
        return self._numbers[rank]

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __hash__(self) -> int:
        return hash(tuple(self._numbers.items()))

    def __repr__(self) -> str:
        return repr(self._numbers)

    def without(self, rank: str) -> "RankTable":
        """Return the table with no number for this rank."""
        named = {other: number for other, number in self.named.items() if other != rank}
        base = {other: number for other, number in self.base.items() if other != rank}
        return RankTable(named, base)


def _written_rank(rank: str) -> str:
    """Return a rank as files and flags write it: the joker is a word, which needs no quotes."""
    return JOKER if rank == JOKER_RANK else rank


def _written_ranks(table: Mapping[str, int]) -> dict[str, int]:
    return {_written_rank(rank): number for rank, number in table.items()}


def rank_table(low: int, high: int, base: Mapping[str, int] | None = None) -> Validator:
    """Return a validator that makes a RankTable from a mapping, or from text like `A=22,7=23`.

    Ranks that are not named keep their number in `base`. The joker is a rank only if it is there.
    """
    ranks = {rank: rank for rank in RANKS}  # by how each is written, in capitals
    listed = "A, 2-10, T, J, Q and K"
    if base and JOKER_RANK in base:
        ranks |= {JOKER.upper(): JOKER_RANK, JOKER_RANK: JOKER_RANK}
        listed = "A, 2-10, T, J, Q, K and joker"

    def convert(value: object) -> RankTable:
        if isinstance(value, str):
            entries = [] if value.strip().lower() in ("", "none") else value.split(",")
            pairs = [entry.split("=") for entry in entries]
        elif isinstance(value, Mapping):
            pairs = [list(entry) for entry in value.items()]
        else:
            raise ValueError
        numbers = {}
        for written, number in pairs:  # a malformed entry raises ValueError here
            rank = ranks.get(str(written).strip().upper().replace("10", "T"))
            if rank is None:
                raise InputError(f"{brief_repr(written)} is not a rank; the ranks are {listed}")
            if rank in numbers:
                raise InputError(f"{_written_rank(rank)} is set twice")
            numbers[rank] = integer_between(low, high).read(_written_rank(rank), number)
        return RankTable(numbers, base or {})

    return Validator(f"ranks with numbers from {low} to {high}, as in A=11,K=10", convert)


def setting(
    default: object,
    validator: Validator,
    about: str,
    none: str = "none",
    omit_default: bool = False,
) -> Any:
    """Return a dataclass field for one rule of a game.

    `about` is its help text, and `none` is the word that stands for None in files and flags.
    With `omit_default`, reports and exports name the rule only where it has been changed.
    """
    metadata = {"validator": validator, "about": about, "none": none, "omit_default": omit_default}
    return field(default=validator.convert(default), metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A game's rules: frozen, hashable, and validated on creation.

    A subclass declares each rule with `setting`. Its `presets` hold what each named set of rules
    changes from the defaults.
    """

    game: ClassVar[str]
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {DEFAULT_PRESET: {}}

    def __post_init__(self) -> None:
        for rule in fields(self):
            value = rule.metadata["validator"].read(rule.name, getattr(self, rule.name))
            object.__setattr__(self, rule.name, value)

    @classmethod
    def load(cls, source: "Self | FilePath | None" = None, /, **changes: object) -> Self:
        """Return the rules of a preset, a TOML file or other rules, with `changes` on top."""
        if isinstance(source, cls):
            return cls._with_changes(vars(source), changes) if changes else source
        if source is None:
            source = DEFAULT_PRESET
        if isinstance(source, str) and source.lower() in cls.presets:
            return cls._with_changes(cls.presets[source.lower()], changes)
        if not isinstance(source, str | os.PathLike):
            raise InputError(
                f"rules must be a preset, a TOML file or {cls.game}.Rules, not {brief_repr(source)}"
            )
        if not os.path.exists(source) and not os.path.splitext(source)[1]:
            raise unknown_name_error("rules", os.fspath(source), [*cls.presets, "FILE.toml"])
        return cls._with_changes(cls._read_file(source), changes)

    @classmethod
    def _read_file(cls, path: FilePath) -> dict[str, Any]:
        """Return the settings of a TOML file, on top of those of its preset."""
        table = read_toml(path, RULES_FORMAT)
        with error_context(os.fspath(path)):
            game = str(table.pop("game", cls.game)).lower()
            if game != cls.game:
                raise InputError(f"these are rules for {brief_repr(game)}, not {cls.game}")
            preset = str(table.pop("preset", DEFAULT_PRESET)).lower()
            if preset not in cls.presets:
                raise unknown_name_error("preset", preset, cls.presets)
            return {**cls.presets[preset], **cls._validated(table)}

    @classmethod
    def _validated(cls, settings: Mapping[str, object]) -> dict[str, Any]:
        validators = {rule.name: rule.metadata["validator"] for rule in fields(cls)}
        for name in settings:
            if name not in validators:
                raise unknown_name_error("setting", name, validators)
        return {name: validators[name].read(name, value) for name, value in settings.items()}

    @classmethod
    def _with_changes(cls, settings: Mapping[str, Any], changes: Mapping[str, object]) -> Self:
        merged = dict(settings)
        for name, value in cls._validated(changes).items():
            if isinstance(value, RankTable) and value.base and name in merged:
                # A table that covers every rank changes only the ranks that are named.
                merged[name] = {**merged[name], **value.named}
            else:
                merged[name] = value
        return cls(**merged)

    def for_strategies(self) -> Self:
        """Return the rules with any setting that does not affect a policy reset to its default.

        Rules that are then equal share their strategies' tables.
        """
        return self

    def notes(self) -> list[str]:
        """Return what every report should say of these rules, such as a setting with no effect."""
        return []

    def to_dict(self) -> dict[str, Any]:
        """Return the settings as JSON values. `load(**settings)` accepts them."""
        settings = self.all_settings()
        for rule in fields(self):
            if rule.metadata["omit_default"] and getattr(self, rule.name) == rule.default:
                del settings[rule.name]
        return settings

    def all_settings(self) -> dict[str, Any]:
        """Return what `to_dict` does, and also the defaults that it omits."""
        return {
            rule.name: _json_value(getattr(self, rule.name), rule.metadata["none"])
            for rule in fields(self)
        }

    def to_toml(self) -> str:
        """Return the text of a rules file, with a comment above each setting."""
        lines = [f"format = {RULES_FORMAT}", f'game = "{self.game}"']
        for rule, value in zip(fields(self), self.all_settings().values()):
            about = f"{rule.metadata['about']} Takes {rule.metadata['validator'].accepts}."
            lines += ["", f"# {about}", f"{rule.name} = {_toml_value(value)}"]
        return "\n".join(lines) + "\n"

    def as_flags(self) -> dict[str, str]:
        """Return each setting as it would be typed after its flag."""
        settings = self.all_settings()
        return {name: self._flag_value(name, value) for name, value in settings.items()}

    @lru_cache(maxsize=256)  # noqa: B019 (rules are small, and equal ones share an entry)
    def describe(self) -> str:
        """Return the nearest preset and what differs from it, as in `classic max_bet=40`."""
        flags = self.as_flags()

        def differences(preset: str) -> list[str]:
            preset_flags = self.load(preset).as_flags()
            return [f"{name}={text}" for name, text in flags.items() if text != preset_flags[name]]

        nearest = min(self.presets, key=lambda preset: len(differences(preset)))
        return " ".join([nearest, *differences(nearest)])

    def for_logs(self) -> dict[str, str]:
        """Return the `rules` entry of a logged hand, which is left out for the default rules."""
        description = self.describe()
        return {} if description == DEFAULT_PRESET else {"rules": description}

    @classmethod
    @lru_cache(maxsize=256)
    def described(cls, text: str) -> Self:
        """Return the rules for which `describe` gives this text. The preset may be left out."""
        words = text.split() or [""]
        preset = DEFAULT_PRESET if "=" in words[0] else words.pop(0)
        if preset not in cls.presets:
            raise unknown_name_error("preset", preset, cls.presets)
        changes = {}
        for word in words:
            name, _, value = word.partition("=")
            changes[name] = value
        return cls.load(preset, **changes)

    def _flag_value(self, name: str, value: object) -> str:
        if not isinstance(value, dict):
            return _toml_value(value).strip('"')
        # The numbers of the ranks that are not named.
        implied = _written_ranks(self._validated({name: {}})[name])
        named = [
            f"{rank}={number}" for rank, number in value.items() if implied.get(rank) != number
        ]
        return ",".join(named) or "none"


def _json_value(value: Any, none: str) -> object:
    if value is None:
        return none
    if isinstance(value, Mapping):
        return _written_ranks(value)
    if isinstance(value, str | int):
        return value
    return int(value) if value == int(value) else float(value)


def _toml_value(value: object) -> str:
    if isinstance(value, dict):
        entries = ", ".join(f"{rank} = {number}" for rank, number in value.items())
        return f"{{ {entries} }}" if value else "{}"
    return f'"{value}"' if isinstance(value, str) else str(value).lower()
