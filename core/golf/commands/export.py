"""`export`: a Golf strategy's move in every position that the rules can reach."""

from functools import cache

from ...engine.policy import PolicyTable
from ...files import FilePath
from ...game.export import export_work, not_exportable_error, readable_mixed_strategy
from ...inputs.specs import StrategySpec
from ...report import Progress
from ...runs.work import Command, Work, read_run_options
from ..rules.positions import UNKNOWN_RANK
from ..rules.settings import DRAW, PLAYERS, RANKS, Rules, RulesSource, decode_move
from ..rules.view import UNKNOWN_CARD
from ..strategy.registry import AnyPolicy, checked_table
from ..strategy.user_functions import reachable_positions


@Command
def export(
    strategy: StrategySpec,
    *,
    output: FilePath,
    players: int | str = 2,
    rules: RulesSource = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
) -> Work:
    """Write a strategy to a JSON file, as a table that another program can play."""
    table = checked_table([strategy], Rules.load(rules), PLAYERS.read("players", players))

    def contents(play: AnyPolicy) -> dict[str, object]:
        if not isinstance(play, PolicyTable):
            raise not_exportable_error(table.labels[0], "lookahead")
        return {"positions": _positions(play, table.rules)}

    return export_work(
        table, output, contents, read_run_options({"threads": threads, "progress": progress})
    )


def _positions(policy: PolicyTable, rules: Rules) -> dict[str, object]:
    @cache
    def named(mix: int, targets: tuple[str, ...]) -> object:
        codes, odds = policy.moves[mix].tolist(), policy.probabilities[mix].tolist()
        return readable_mixed_strategy(zip((_name(code, targets) for code in codes), odds))

    entries, positions = policy.entries.reshape(-1, 2, UNKNOWN_RANK), {}
    for position, up, known, unknown in reachable_positions(rules):
        targets = known + (UNKNOWN_CARD,) * unknown
        positions[f"{''.join(up)}/{''.join(known)}{'?' * unknown}"] = {
            offer: {rank: named(mix, targets) for rank, mix in zip(RANKS, mixes)}
            for offer, mixes in zip(("top", "drawn"), entries[position].tolist())
        }
    return dict(positions)


def _name(code: int, targets: tuple[str, ...]) -> str:
    word, place = decode_move(code)
    return word if code == DRAW else f"{word} {targets[place]}"
