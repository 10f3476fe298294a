"""`export` for any game: a strategy as a table that another program can play."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ..errors import InputError
from ..files import FilePath, atomic_write, check_distinct_paths, check_writable
from ..report import Row
from ..runs.run import Run
from ..runs.work import Work, new_report
from ..version import VERSION
from .registry import TableSetup

EXPORT_FORMAT = 1

P = TypeVar("P")


def not_exportable_error(label: str, nearest: str) -> InputError:
    return InputError(
        f"{label} works out its moves during play, so there is no table to export; "
        f"the nearest strategy that has one is {nearest}"
    )


def readable_mixed_strategy(odds: Iterable[tuple[str, float]]) -> str | dict[str, float]:
    """A move that is always made, or the chance of each. Moves with one name are added up."""
    merged: dict[str, float] = {}
    for move, chance in odds:
        if chance:
            merged[move] = round(merged.get(move, 0.0) + chance, 9)
    return merged if len(merged) > 1 else next(iter(merged))


def export_work(
    table: TableSetup[Any, P],
    output: FilePath,
    contents: Callable[[P], Mapping[str, object]],
    options: dict[str, Any],
) -> Work:
    """Export the table's only strategy. `contents` gives the game's own keys, or raises `not_exportable_error`."""
    (strategy,), rules = table.strategies, table.rules
    for file in table.files:
        check_distinct_paths(input=file, output=output)
    check_writable(output)
    report = new_report(
        "export",
        ("strategy", "players", "bytes"),
        rules,
        strategy=strategy.label,
        players=table.players,
    )

    def produce(run: Run) -> Iterable[Row]:
        about = {"strategy": strategy.label, "players": table.players}
        header = {
            "format": EXPORT_FORMAT,
            "game": rules.game,
            "version": VERSION,
            **about,
            "rules": rules.to_dict(),
        }
        text = _lines({**header, **contents(strategy.build_policy(run))}, depth=2).encode() + b"\n"
        with atomic_write(output) as file:
            file.write(text)
        report.note(
            f"Wrote {strategy.label} for {table.players} players to {output}: {len(text):,} bytes."
        )
        return [{**about, "bytes": len(text)}]

    return table.work(report, produce, options)


def _lines(value: object, depth: int) -> str:
    """JSON with a line for each entry of the outer levels, so that a position can be found by eye or by grep."""
    if depth and value and isinstance(value, dict):
        return (
            "{\n"
            + ",\n".join(
                f"{json.dumps(key)}:{_lines(each, depth - 1)}" for key, each in value.items()
            )
            + "\n}"
        )
    if depth and value and isinstance(value, list) and isinstance(value[0], dict | list):
        return "[\n" + ",\n".join(_lines(each, 0) for each in value) + "\n]"
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
