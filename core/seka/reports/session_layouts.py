"""The columns, tables and charts of `simulate --sessions`."""

from collections.abc import Iterator
from itertools import count, groupby

from ...layout import (
    PLAYER_COLUMNS,
    Column,
    Layout,
    PercentileBands,
    Pivot,
    amount_column,
    hidden_columns,
    share_column,
    subject_columns,
)
from ...report import PROVENANCE, Row, with_standard_errors

CHART_PERCENTILES = (5, 25, 50, 75, 95)

_MAX_STEPS = 15  # between the lowest and the highest net in the printed table of `--by net`
_TAIL = 0.01  # the share of each player's sessions that this table leaves out, at either end
_CELLS_OF_ONE_NET = {"net", "probability", "probability_se", "cumulative", "cumulative_se"}


def _at_round_nets(rows: list[Row]) -> Iterator[Row]:
    """Reduce the rows of `--by net` to about a dozen for each player, at the same round nets."""
    nets = _round_nets(rows)
    for _, group in groupby(rows, _player_cells):
        ascending = list(group)
        below_all = ascending[0] | {"cumulative": 0.0, "cumulative_se": 0.0}
        for net in nets:
            at_or_below = (row for row in reversed(ascending) if row["net"] <= net)
            yield next(at_or_below, below_all) | {"net": net}


def _round_nets(rows: list[Row]) -> range:
    """Return the multiples of a round step that span the nets, apart from their tails."""
    central = []
    for row in rows:
        share_below = row["cumulative"] - row["probability"]
        if row["cumulative"] > _TAIL and share_below < 1 - _TAIL:
            central.append(row["net"])
    lowest = min(central)
    highest = max(central)
    round_steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in round_steps if _MAX_STEPS * step >= highest - lowest)
    return range(lowest + -lowest % step, highest + 1, step)


def _player_cells(row: Row) -> Row:
    """Return the cells that say whose row it is. In a sweep they include the swept settings."""
    return {name: cell for name, cell in row.items() if name not in _CELLS_OF_ONE_NET}


STACK_BANDS = PercentileBands(
    table="Stack over the evening",  # this is also a key of the JSON output
    x="hand",
    percentiles=tuple(f"p{percent:02}" for percent in CHART_PERCENTILES),
    panel="player {player}: {strategy}",
    about="stack",
    unit="chips",
)


def _by_player(means: tuple[str, ...], bust_label: str, bands: PercentileBands) -> Layout:
    """Return the layout of a row for each player. `means` are the columns after the percentiles."""
    return Layout(
        PLAYER_COLUMNS,
        "sessions",
        with_standard_errors(
            amount_column("mean_net", "chips per session"),
            share_column("bust_rate", bust_label),
            share_column("ahead_rate"),
        ),
        Column("net_p05", title="5th percentile"),
        Column("net_p50", title="median net"),
        Column("net_p95", title="95th percentile"),
        with_standard_errors(*means),
        PROVENANCE,
        hidden_columns("mean_net_margin", *(f"{mean}_margin" for mean in means)),
        chart="bust_rate",
        bands=bands,
    )


BY_PLAYER = _by_player(("mean_hands",), "probability of going bust", STACK_BANDS)
BY_PLAYER_WITH_REBUYS = _by_player(
    ("mean_hands", "mean_rebuys"),
    "probability of going bust with no rebuy left",
    STACK_BANDS._replace(about="stack less rebuys"),
)

_CUMULATIVE = share_column("cumulative", "probability of ending at or below the net")

BY_NET = Layout(
    subject_columns("player"),
    Column("net", "outcome", unit="chips", about="net per session (chips)"),
    with_standard_errors(
        share_column("probability"), _CUMULATIVE._replace(title="cumulative probability")
    ),
    subject_columns("strategy"),
    "sessions",
    PROVENANCE,
    chart="cumulative",
    grid=Pivot(("net",), "{player} {strategy}", "cumulative"),
    arrange=_at_round_nets,
    footer=(
        "Each figure is the probability of ending a session at or below that net. {rules} {method}"
    ),
)
