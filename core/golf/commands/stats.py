"""`stats`: how each player in a log has scored, and how they play."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

from ...files import FilePath
from ...game.stats import METHOD, in_player_order, rate_error_columns, valid_hands
from ...inputs.text import TextFile
from ...layout import (
    WIN_SHARE,
    Layout,
    amount_column,
    hidden_columns,
    share_column,
    subject_columns,
)
from ...report import Row, with_standard_errors
from ...runs.work import Work, command, new_report
from ..logs.referee import referee
from ..logs.stats import TableStats
from ..rules.keywords import RuleKeywords
from ..rules.settings import Rules, RulesSource

if TYPE_CHECKING:
    from ...runs.run import Run

_RATES = (
    share_column("take_rate", "share of turns that take the discard"),
    share_column("keep_rate", "share of drawn cards kept"),
)
LAYOUT = Layout(
    subject_columns("player"),
    "hands",
    with_standard_errors(amount_column("mean_score", "points per hand"), WIN_SHARE),
    _RATES,
    rate_error_columns(*_RATES),
    hidden_columns("mean_score_margin", "win_share_margin", "win_share_samples"),
    chart="mean_score",
    method=METHOD,
)


@command
def stats(
    file: FilePath,
    *,
    encoding: str | None = None,
    rules: RulesSource = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Return a row for each player in a log: their mean score, share of wins and habits.

    `rules` apply to the hands that do not name their own.
    """
    default_rules = Rules.load(rules)
    log = TextFile(file, encoding, is_strict=False)
    report = new_report("stats", LAYOUT, default_rules, file=str(file), encoding=encoding)

    def produce(run: "Run") -> Iterator[Row]:
        table = TableStats()
        for hand in valid_hands(log, referee, default_rules, run, report):
            table.add(hand)
        report.meta |= {"hands": table.hands, "without_result": table.hands_without_scores}
        if table.hands_without_scores:
            report.note(
                "Hands with a score that is not known, which the win share leaves out: "
                f"{table.hands_without_scores:,}."
            )
        for player, name in in_player_order(table.players):
            yield {"player": player, **table.players[name].cells()}

    return Work(report, produce, inputs=[file])
