"""Whom `advise` and `review` play against."""

from contextlib import suppress
from typing import NamedTuple

from ...errors import InputError
from ...game.registry import Strategy
from ...inputs.specs import StrategySpecs, as_specs
from ...report import Progress
from ..rules.settings import Rules
from ..solver.registry import REGISTRY
from ..strategy.bet_sizes import DEFAULT_SIZES, BetSizes, read_sizes
from ..strategy.tabular import AnyPolicy
from .spots import Opponent

TRANSLATED_MOVE_NOTE = (
    "A move that an opponent would not make is read as the nearest that it would."
)

_NOTABLE = 0.005  # a smaller share would read as 0%


class Opposition(NamedTuple):
    """A strategy for each of the other players, in order."""

    strategies: tuple[Strategy[AnyPolicy], ...]
    is_named: bool

    @classmethod
    def of(
        cls,
        against: StrategySpecs | None,
        rules: Rules,
        players: int,
        sizes: BetSizes,
        full: int = 0,
    ) -> "Opposition":
        """The last one named fills the table, which may have shrunk from a `full` one."""
        named = as_specs(against or ())
        if not named and players == 2:
            usual = "equilibrium" + (
                f":sizes={'+'.join(sizes)}" if sizes != read_sizes(DEFAULT_SIZES, rules) else ""
            )
            with suppress(InputError):  # the game is too large for it
                return cls((REGISTRY.resolve(usual, rules, 2),), False)
        specs, full = named or ["expert"], max(players, min(full, rules.max_players))
        table = REGISTRY.table((specs + specs[-1:] * players)[: players - 1], rules, full)
        return cls(tuple(each.for_table_size(players) for each in table.strategies), bool(named))

    @property
    def labels(self) -> list[str]:
        return [each.label for each in self.strategies]

    @property
    def files(self) -> list[str]:
        return [file for each in self.strategies for file in each.files]

    def build_policies(self, progress: Progress, threads: int | None) -> list[Opponent]:
        """Named, `equilibrium` means that very table of moves, wherever it has one."""
        names = [
            "" if each.is_function else each.label.lower().partition(":")[0]
            for each in self.strategies
        ]
        return [
            Opponent(
                each.label,
                each.build(progress, threads),
                adapts=name in ("equilibrium", "expert"),
                is_held=self.is_named and name == "equilibrium",
            )
            for each, name in zip(self.strategies, names)
        ]


def caveats(by_rule: float, foresight: int | None) -> list[str]:
    """What some values rest on, given the share of the opponents' decisions that a rule made."""
    notes = []
    if by_rule >= _NOTABLE:
        notes.append(
            f"{by_rule:.0%} of the opponents' decisions are not solved: there expert follows a simple rule."
        )
    if foresight is not None:
        notes.append(
            f"The betting ahead is too long to search: after {foresight} more moves you are taken to play as expert "
            "does, so a move may be worth more than its ± allows."
        )
    return notes


def check_opponent_count(against: StrategySpecs | None, players: int) -> None:
    if (named := len(as_specs(against or ()))) >= players:
        raise InputError(f"{named} opponents are named for a table of {players}; raise --players")
