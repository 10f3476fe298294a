"""`export`: a Seka strategy as a table that another program can play."""

from typing import Unpack

import numpy as np

from ...files import FilePath
from ...game.export import export_work, not_exportable_error
from ...inputs.specs import StrategySpec
from ...inputs.validators import PROBABILITY_VALUE
from ...report import Progress
from ...runs.work import Work, command, read_run_options
from ..rules.keywords import RuleKeywords
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..solver.registry import REGISTRY
from ..solver.trimming import trimmed
from ..strategy.exporting import FORMAT, exported_policy
from ..strategy.tabular import AnyPolicy, TabularPolicy


@command
def export(
    strategy: StrategySpec,
    *,
    output: FilePath,
    players: int | str = 2,
    rules: RulesSource = None,
    trim: float | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Write a strategy to a JSON file, as a table that another program can play.

    `trim` leaves out the lines of a solved strategy that are rarer than that.
    """
    rules = Rules.load(rules)
    min_frequency = 0 if trim is None else PROBABILITY_VALUE.read("trim", trim)
    table = REGISTRY.table([strategy], rules, rules.table_sizes.read("players", players))

    def contents(policy: AnyPolicy) -> dict[str, object]:
        if not isinstance(policy, TabularPolicy):
            raise not_exportable_error(f"{table.labels[0]}, which reads the table,", "expert")
        if min_frequency and policy.tree.size:
            bucket_sizes = np.bincount(policy.bucket[ranking_of(table.rules).deck.dealt])
            policy = trimmed(policy, bucket_sizes, min_frequency)
        return exported_policy(policy, table.rules, table.players, is_brief=min_frequency > 0)

    options = read_run_options({"threads": threads, "progress": progress})
    return export_work(table, output, contents, FORMAT, options)
