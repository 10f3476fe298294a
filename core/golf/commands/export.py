"""`export`: a Golf strategy's move in every position that the rules can reach."""

from functools import cache
from typing import Unpack

from ...engine.policy import PolicyTable
from ...files import FilePath
from ...game.export import export_work, not_exportable_error, readable_mixed_strategy
from ...inputs.specs import StrategySpec
from ...report import Progress
from ...runs.work import Work, command, read_run_options
from ..rules.keywords import RuleKeywords
from ..rules.settings import DRAW, PLAYERS, Rules, RulesSource, decode_move
from ..rules.view import UNKNOWN_CARD
from ..strategy.registry import AnyPolicy, checked_table
from ..strategy.user_functions import reachable_positions

FORMAT = 1


@command
def export(
    strategy: StrategySpec,
    *,
    output: FilePath,
    players: int | str = 2,
    rules: RulesSource = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Write a strategy to a JSON file, as a table that another program can play."""
    table = checked_table([strategy], Rules.load(rules), PLAYERS.read("players", players))

    def contents(policy: AnyPolicy) -> dict[str, object]:
        if not isinstance(policy, PolicyTable):
            raise not_exportable_error(table.labels[0], "lookahead")
        return {"positions": _positions(policy, table.rules, table.players)}

    options = read_run_options({"threads": threads, "progress": progress})
    return export_work(table, output, contents, FORMAT, options)


def _positions(policy: PolicyTable, rules: Rules, players: int) -> dict[str, object]:
    """Return the move for each position, then `top` or `drawn`, then the rank on offer."""

    @cache
    def readable(entry: int, targets: tuple[str, ...]) -> object:
        names = [_move_name(code, targets) for code in policy.moves[entry].tolist()]
        return readable_mixed_strategy(zip(names, policy.probabilities[entry].tolist()))

    entries = policy.entries.reshape(-1, 2, len(rules.ranks))
    positions: dict[str, object] = {}
    for position, face_up, known, unknown in reachable_positions(rules, players):
        targets = known + (UNKNOWN_CARD,) * unknown
        moves = {}
        for offer, by_rank in zip(("top", "drawn"), entries[position].tolist()):
            offers = zip(rules.ranks, by_rank)
            moves[offer] = {rank: readable(entry, targets) for rank, entry in offers}
        key = "".join(face_up) + "/" + "".join(known) + "?" * unknown
        positions[key] = moves
    return positions


def _move_name(code: int, targets: tuple[str, ...]) -> str:
    """Return a move as in `take 9`. `targets` names the face-down cards."""
    verb, target = decode_move(code)
    return verb if code == DRAW else f"{verb} {targets[target]}"
