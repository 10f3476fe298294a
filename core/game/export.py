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

Policy = TypeVar("Policy")

_DECIMALS = 9  # of a probability
_LEVELS_ON_LINES = 2  # of the JSON


def not_exportable_error(label: str, nearest: str) -> InputError:
    """Return the error for a strategy that is code, which names the `nearest` that is a table."""
    return InputError(
        f"{label} works out its moves during play, so there is no table to export; "
        f"the nearest strategy that has one is {nearest}"
    )


def readable_mixed_strategy(moves: Iterable[tuple[str, float]]) -> str | dict[str, float]:
    """Return the one move that is always made, or else the probability of each.

    `moves` are pairs of a name and a probability. Those with the same name are added up.
    """
    merged: dict[str, float] = {}
    for move, probability in moves:
        if probability:
            merged[move] = round(merged.get(move, 0.0) + probability, _DECIMALS)
    return merged if len(merged) > 1 else next(iter(merged))


def export_work(
    table: TableSetup[Any, Policy],
    output: FilePath,
    contents: Callable[[Policy], Mapping[str, object]],
    format_number: int,
    options: dict[str, Any],
) -> Work:
    """Return the work of exporting the table's only strategy.

    `contents` gives the game's own keys for a policy, or raises `not_exportable_error`.
    """
    (strategy,) = table.strategies
    for file in table.files:
        check_distinct_paths(input=file, output=output)
    check_writable(output)
    subject: dict[str, Any] = {"strategy": strategy.label, "players": table.players}
    report = new_report("export", ("strategy", "players", "bytes"), table.rules, **subject)

    def produce(run: Run) -> Iterable[Row]:
        document = {
            "format": format_number,
            "game": table.rules.game,
            "version": VERSION,
            **subject,
            "rules": table.rules.to_dict(),
            **contents(strategy.build_policy(run)),
        }
        text = _json_lines(document, _LEVELS_ON_LINES).encode() + b"\n"
        with atomic_write(output) as file:
            file.write(text)
        report.note(
            f"Wrote {strategy.label} for {table.players} players to {output}: {len(text):,} bytes."
        )
        return [{**subject, "bytes": len(text)}]

    return table.work(report, produce, options)


def _json_lines(value: object, levels: int) -> str:
    """Return JSON with a line for each entry of the outer levels, so that grep can find one."""
    if levels and value:
        if isinstance(value, dict):
            entries = [f"{json.dumps(key)}:{_json_lines(value[key], levels - 1)}" for key in value]
            return "{\n" + ",\n".join(entries) + "\n}"
        if isinstance(value, list) and isinstance(value[0], dict | list):
            entries = [_json_lines(entry, 0) for entry in value]
            return "[\n" + ",\n".join(entries) + "\n]"
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
