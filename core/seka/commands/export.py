"""`export`: a Seka strategy as a table that another program can play."""

import numpy as np

from ...files import FilePath
from ...game.export import export_work, only_code
from ...inputs.specs import StrategySpec
from ...inputs.values import CHANCE
from ...report import Progress
from ...runs.work import Command, Work, checked
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..solver.trimming import trimmed
from ..strategy.exporting import readable
from ..strategy.tabulated import Play, Tabulated
from .registry import REGISTRY


@Command
def export(
    strategy: StrategySpec,
    *,
    output: FilePath,
    players: int | str = 2,
    rules: RulesSource = None,
    trim: float | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
) -> Work:
    """Write a strategy to a JSON file, as a table that another program can play.

    `trim` leaves out the lines of a solved strategy that are rarer than that.
    """
    rules, least = Rules.load(rules), None if trim is None else CHANCE.read("trim", trim)
    table = REGISTRY.table([strategy], rules, rules.table_sizes.read("players", players))

    def contents(play: Play) -> dict[str, object]:
        if not isinstance(play, Tabulated):
            raise only_code(f"{table.labels[0]}, which reads the table,", "expert")
        if least and play.tree.size:
            play = trimmed(play, np.bincount(play.group[ranking_of(table.rules).deck.dealt]), least)
        return readable(play, table.rules, table.players, is_brief=bool(least))

    return export_work(table, output, contents, checked({"threads": threads, "progress": progress}))
