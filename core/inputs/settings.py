"""The machinery behind each game's rules: checking, presets, files and descriptions."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, ClassVar, Self

from ..errors import InputError, brief_repr, error_context, unknown_name_error
from ..files import FilePath
from .cards import RANKS
from .toml import read_toml
from .validators import Validator, integer_between

RULES_FORMAT = 1


class RankTable(Mapping[str, int]):
    """A frozen, hashable table of a number for each of some ranks: those `named`, on top of any `base`."""

    def __init__(self, named: Mapping[str, int], base: Mapping[str, int]) -> None:
        self.named, self.base, numbers = named, base, {**base, **named}
        self._numbers = {rank: numbers[rank] for rank in "A" + RANKS[:-1] if rank in numbers}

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


def rank_table(low: int, high: int, base: Mapping[str, int] | None = None) -> Validator:
    """Reads a mapping or `A=22,7=23`. Ranks that it does not name keep their number in `base`."""

    def convert(value: object) -> RankTable:
        if isinstance(value, str):
            entries = [] if value.strip().lower() in ("", "none") else value.split(",")
            pairs = [entry.split("=") for entry in entries]
        elif isinstance(value, Mapping):
            pairs = [list(entry) for entry in value.items()]
        else:
            raise ValueError
        numbers = {}
        for written, number in pairs:
            rank = str(written).strip().upper().replace("10", "T")
            if rank not in tuple(RANKS):
                raise InputError(
                    f"{brief_repr(written)} is not a rank; the ranks are A, 2-10, T, J, Q and K"
                )
            if rank in numbers:
                raise InputError(f"{rank} is set twice")
            numbers[rank] = integer_between(low, high).read(rank, number)
        return RankTable(numbers, base or {})

    return Validator(f"ranks with numbers from {low} to {high}, as in A=11,K=10", convert)


def setting(default: object, kind: Validator, about: str, none: str = "none") -> Any:
    """A field of a game's rules. `none` is the word that stands for None in files and flags."""
    return field(
        default=kind.convert(default), metadata={"kind": kind, "about": about, "none": none}
    )


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A game's rules: frozen, hashable, and checked when made."""

    game: ClassVar[str]
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"classic": {}}

    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(
                self, each.name, each.metadata["kind"].read(each.name, getattr(self, each.name))
            )

    @classmethod
    def load(cls, source: "Self | FilePath | None" = None, /, **changes: object) -> Self:
        """The rules of a preset or a TOML file, with `changes` on top."""
        if isinstance(source, cls):
            return cls._changed(vars(source), changes) if changes else source
        if source is None or (isinstance(source, str) and source.lower() in cls.presets):
            return cls._changed(cls.presets[(source or "classic").lower()], changes)
        if not isinstance(source, str | os.PathLike):
            raise InputError(
                f"rules must be a preset, a TOML file or {cls.game}.Rules, not {brief_repr(source)}"
            )
        if not os.path.exists(source) and not os.path.splitext(source)[1]:
            raise unknown_name_error("rules", os.fspath(source), [*cls.presets, "FILE.toml"])
        table = read_toml(source, RULES_FORMAT)
        with error_context(os.fspath(source)):
            if (game := str(table.pop("game", cls.game)).lower()) != cls.game:
                raise InputError(f"these are rules for {brief_repr(game)}, not {cls.game}")
            if (preset := str(table.pop("preset", "classic")).lower()) not in cls.presets:
                raise unknown_name_error("preset", preset, cls.presets)
            settings = {**cls.presets[preset], **cls._checked(table)}
        return cls._changed(settings, changes)

    @classmethod
    def _checked(cls, settings: Mapping[str, object]) -> dict[str, Any]:
        kinds = {each.name: each.metadata["kind"] for each in fields(cls)}
        for name in settings:
            if name not in kinds:
                raise unknown_name_error("setting", name, kinds)
        return {name: kinds[name].read(name, value) for name, value in settings.items()}

    @classmethod
    def _changed(cls, settings: Mapping[str, Any], changes: Mapping[str, object]) -> Self:
        merged = dict(settings)
        for name, value in cls._checked(changes).items():
            adds = isinstance(value, RankTable) and value.base and name in merged
            merged[name] = {**merged[name], **value.named} if adds else value
        return cls(**merged)

    def for_strategies(self) -> Self:
        """The settings that bear on how a hand is played. Rules that agree on these share their tables."""
        return self

    def to_dict(self) -> dict[str, Any]:
        """The settings as JSON can hold them. `load(**settings)` takes them back."""
        return {
            each.name: _plain(getattr(self, each.name), each.metadata["none"])
            for each in fields(self)
        }

    def to_toml(self) -> str:
        lines = [f"format = {RULES_FORMAT}", f'game = "{self.game}"']
        for each, value in zip(fields(self), self.to_dict().values()):
            about = f"{each.metadata['about']} Takes {each.metadata['kind'].accepts}."
            lines += ["", f"# {about}", f"{each.name} = {_toml(value)}"]
        return "\n".join(lines) + "\n"

    def as_flags(self) -> dict[str, str]:
        """Each setting as it would be typed after its flag."""
        return {name: self._brief(name, value) for name, value in self.to_dict().items()}

    @lru_cache(maxsize=256)  # noqa: B019 (rules are small, and equal ones share an entry)
    def describe(self) -> str:
        """The nearest preset and what differs from it, as in `classic max_bet=40`."""
        mine = self.as_flags()

        def differences(preset: str) -> list[str]:
            theirs = self.load(preset).as_flags()
            return [f"{name}={text}" for name, text in mine.items() if text != theirs[name]]

        nearest = min(self.presets, key=lambda preset: len(differences(preset)))
        return " ".join([nearest, *differences(nearest)])

    def for_logs(self) -> dict[str, str]:
        """What a hand's record says of its rules: nothing, if they are the default."""
        return {} if (described := self.describe()) == "classic" else {"rules": described}

    @classmethod
    @lru_cache(maxsize=256)
    def described(cls, text: str) -> Self:
        """The rules that `describe` tells so. The preset may be left out."""
        preset, *changes = text.split() or [""]
        if "=" in preset:
            preset, changes = next(iter(cls.presets)), [preset, *changes]
        if preset not in cls.presets:
            raise unknown_name_error("preset", preset, cls.presets)
        return cls.load(
            preset, **{name: value for name, _, value in (each.partition("=") for each in changes)}
        )

    def _brief(self, name: str, value: object) -> str:
        if not isinstance(value, dict):
            return _toml(value).strip('"')
        implied = self._checked({name: {}})[name]
        return (
            ",".join(f"{rank}={n}" for rank, n in value.items() if implied.get(rank) != n) or "none"
        )


def _plain(value: Any, none: str) -> object:
    if value is None:
        return none
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, str | int):
        return value
    return int(value) if value == int(value) else float(value)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return (
            "{ " + ", ".join(f"{rank} = {n}" for rank, n in value.items()) + " }" if value else "{}"
        )
    return f'"{value}"' if isinstance(value, str) else str(value).lower()
