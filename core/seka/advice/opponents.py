"""The strategies that `advise` and `review` assume the other players follow."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError
from ...game.registry import Strategy
from ...inputs.specs import StrategySpec, StrategySpecs, as_specs
from ...report import Progress
from ..rules.settings import Rules
from ..solver.registry import REGISTRY
from ..strategy.tabular import AnyPolicy
from .spots import Opponent

DEFAULT_OPPONENT = "expert"
_ADAPTING = ("equilibrium", "expert")  # see `Opponent.adapts`


class Opposition(NamedTuple):
    """A checked strategy for each of the other players, in order."""

    strategies: tuple[Strategy[AnyPolicy], ...]

    @classmethod
    def of(
        cls, against: StrategySpecs | None, rules: Rules, players: int, full: int = 0
    ) -> "Opposition":
        """Return the opponents at a table of `players`, which may have shrunk from a `full` one."""
        specs = filled_table(as_specs(against or ()) or [DEFAULT_OPPONENT], players - 1)
        solved_for = max(players, min(full, rules.max_players))
        table = REGISTRY.table(specs, rules, solved_for)
        return cls(tuple(strategy.for_table_size(players) for strategy in table.strategies))

    @property
    def labels(self) -> list[str]:
        """Return each strategy's name, as the user wrote it."""
        return [strategy.label for strategy in self.strategies]

    @property
    def files(self) -> list[str]:
        """Return the files that the strategies were read from."""
        return [file for strategy in self.strategies for file in strategy.files]

    def build_policies(self, progress: Progress, threads: int | None) -> list[Opponent]:
        """Return the opponents ready to play, which solves those that need it."""
        return [_built(strategy, progress, threads) for strategy in self.strategies]


def _name_of(strategy: Strategy[AnyPolicy]) -> str:
    """Return its name without any parameters. A user's function has none, whatever it is called."""
    return "" if strategy.is_function else strategy.label.lower().partition(":")[0].strip()


def _built(strategy: Strategy[AnyPolicy], progress: Progress, threads: int | None) -> Opponent:
    name = _name_of(strategy)
    return Opponent(
        strategy.label,
        strategy.build(progress, threads),
        adapts=name in _ADAPTING,
        keeps_rare_lines=name == "equilibrium",
    )


def filled_table(named: Sequence[StrategySpec], seats: int) -> list[StrategySpec]:
    """Return a strategy for each of so many seats, if any is named. The last fills the rest."""
    return [*named, *list(named[-1:]) * seats][:seats]


def check_opponent_count(against: StrategySpecs | None, players: int) -> None:
    """Refuse more opponents than the table has other seats."""
    named = len(as_specs(against or ()))
    if named >= players:
        raise InputError(f"{named} opponents are named for a table of {players}; raise --players")
