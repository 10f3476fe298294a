"""`stats`: how each player in a log or a notebook has done, and how they play."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

from ...errors import InputError
from ...files import FilePath
from ...game.stats import METHOD, in_player_order, rate_error_columns, valid_hands
from ...inputs.text import TextFile
from ...layout import Column, Layout, amount_column, hidden_columns, share_column, subject_columns
from ...report import Report, Row, with_standard_errors
from ...runs.work import Work, command, new_report
from ..logs.headings import ColumnChoice, read_column_choice
from ..logs.models import MIN_DEALS
from ..logs.notebook import is_notebook, read_notebook
from ..logs.observations import ObservedHand, observed_in_log
from ..logs.referee import referee
from ..logs.stats import TableStats
from ..logs.written_hands import default_cells
from ..reports.columns import CHIPS_PER_HAND
from ..rules.keywords import RuleKeywords
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks

if TYPE_CHECKING:
    from ...runs.run import Run

_HOW_TO_NAME = "write names before the moves, as in 'Dima bet, I call'"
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
    method=METHOD,
)


@command
def stats(
    file: FilePath,
    *,
    player: int | str | None = None,
    players: int | str | None = None,
    stack: Stacks = None,
    columns: ColumnChoice = None,
    encoding: str | None = None,
    rules: RulesSource = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Return a row for each player: their results, their habits, and the strategy most like them.

    `file` is a log or a notebook. `rules` apply to the hands that do not name their own. The other
    options are for a notebook, as in `review`; `player` is the name or the seat of its writer.
    """
    default_rules = Rules.load(rules)
    source = TextFile(file, encoding, is_strict=False)
    has_notebook = is_notebook(source)
    defaults = default_cells(default_rules, players, stack, player)
    column_choice = read_column_choice(columns)
    for_notebook = {
        "player": player,
        "players": players,
        "stack": stack,
        "columns": column_choice or None,
    }
    given = {name: value for name, value in for_notebook.items() if value is not None}
    if given and not has_notebook:
        raise InputError(f"--{next(iter(given))} is only for a notebook")
    report = new_report("stats", LAYOUT, default_rules, file=str(file), encoding=encoding, **given)

    def hands(run: "Run") -> Iterator[ObservedHand]:
        if not has_notebook:
            yield from map(
                observed_in_log, valid_hands(source, referee, default_rules, run, report)
            )
            return
        rows = read_notebook(
            source, defaults, default_rules, report, column_choice, needs_cards=False
        )
        for _, hand in rows:
            yield ObservedHand(hand.players, hand.history.line, hand.cards, hand.nets)

    def produce(run: "Run") -> Iterator[Row]:
        table = TableStats()
        for hand in hands(run.subrun(0, 2)):
            table.add(hand)
        if not table.players:
            raise InputError(f"{source.name} names no player; {_HOW_TO_NAME}")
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
            f"To count them, {_HOW_TO_NAME}."
        )
    for done, (player, name) in enumerate(in_player_order(table.players)):
        run.progress(done / len(table.players))
        row = {"player": player, **table.players[name].cells()}
        if row["model"] is None:
            report.note(
                f"A model needs {MIN_DEALS} deals in which the player moved with cards seen."
            )
        yield row
