"""`stats`: how each player in a log or a notebook has done, and how they play."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

from ...files import FilePath
from ...game.stats import in_player_order, rate_error_columns, valid_hands
from ...inputs.text import TextFile
from ...layout import Column, Layout, amount_column, hidden_columns, share_column, subject_columns
from ...report import Report, Row, with_standard_errors
from ...runs.work import Work, command, new_report
from ..logs.models import MIN_DEALS
from ..logs.observations import observed_in_log
from ..logs.referee import referee
from ..logs.stats import TableStats
from ..reports.columns import CHIPS_PER_HAND
from ..rules.keywords import RuleKeywords
from ..rules.settings import Rules, RulesSource

if TYPE_CHECKING:
    from ...runs.run import Run

_RATES = (
    share_column("stay_rate", "share of first moves that stay in")._replace(
        explanation="The stay and raise rates are shares of first moves with cards seen."
    ),
    share_column("raise_rate", "share of first moves that raise"),
    share_column("blind_rate", "share of allowed blinds that are bet"),
    share_column("showdown_rate", "share of hands that reach a showdown"),
)
LAYOUT = Layout(
    subject_columns("player"),
    "hands",
    with_standard_errors(amount_column("mean_net", CHIPS_PER_HAND)),
    _RATES,
    "model",
    Column("net", "hidden"),
    rate_error_columns(*_RATES),
    hidden_columns("mean_net_margin"),
    chart="mean_net",
    footer="{rules} ± is a 95% interval.",
)


@command
def stats(
    file: FilePath,
    *,
    encoding: str | None = None,
    rules: RulesSource = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Return a row for each player: their results, their habits, and the strategy most like them.

    `file` is a log or a notebook. `rules` apply to the hands that do not name their own.
    """
    default_rules = Rules.load(rules)
    source = TextFile(file, encoding, is_strict=False)
    report = new_report("stats", LAYOUT, default_rules, file=str(file), encoding=encoding)

    def produce(run: "Run") -> Iterator[Row]:
        table = TableStats()
        logged = valid_hands(source, referee, default_rules, run.subrun(0, 2), report)
        for hand in map(observed_in_log, logged):
            table.add(hand)
        yield from _player_rows(table, report, run.subrun(1, 2))

    return Work(report, produce, inputs=[file])


def _player_rows(table: TableStats, report: Report, run: "Run") -> Iterator[Row]:
    """Yield each player's row, and note what the figures lack."""
    report.meta |= {"hands": table.hands, "without_result": table.hands_without_result}
    if table.hands_without_result:
        report.note(
            f"Hands with no known winner: {table.hands_without_result:,}. "
            "Each counts as shared equally by those who may have won it."
        )
    if table.hands_with_unnamed_seats:
        report.note(
            f"Hands with a player who is not named: {table.hands_with_unnamed_seats:,}. "
            "Write names before the moves, as in 'Dima bet, I call'."
        )
    for done, (player, name) in enumerate(in_player_order(table.players)):
        run.progress(done / len(table.players))
        row = {"player": player, **table.players[name].cells()}
        if row["model"] is None:
            report.note(
                f"A model needs {MIN_DEALS} deals in which the player moved with cards seen."
            )
        yield row
