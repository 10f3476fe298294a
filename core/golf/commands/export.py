"""`export`: a Golf strategy's move in every position that the rules can reach."""

from functools import cache

from ...engine.policy import Policy
from ...files import FilePath
from ...game.export import export_work, only_code, readable_mix
from ...inputs.specs import StrategySpec
from ...report import Progress
from ...runs.work import Command, Work, checked
from ..rules.positions import UNSEEN
from ..rules.settings import DRAW, PLAYERS, RANKS, Rules, RulesSource, decode
from ..rules.view import UNKNOWN_CARD
from ..strategy.registry import Play, checked_table
from ..strategy.tabulated import reachable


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

    def contents(play: Play) -> dict[str, object]:
        if not isinstance(play, Policy):
            raise only_code(table.labels[0], "lookahead")
        return {"positions": _positions(play, table.rules)}

    return export_work(table, output, contents, checked({"threads": threads, "progress": progress}))


def _positions(policy: Policy, rules: Rules) -> dict[str, object]:
    @cache
    def named(mix: int, targets: tuple[str, ...]) -> object:
        codes, odds = policy.moves[mix].tolist(), policy.odds[mix].tolist()
        return readable_mix(zip((_name(code, targets) for code in codes), odds))

    entries, positions = policy.entries.reshape(-1, 2, UNSEEN), {}
    for position, up, known, unknown in reachable(rules):
        targets = known + (UNKNOWN_CARD,) * unknown
        positions[f"{''.join(up)}/{''.join(known)}{'?' * unknown}"] = {
            offer: {rank: named(mix, targets) for rank, mix in zip(RANKS, mixes)}
            for offer, mixes in zip(("top", "drawn"), entries[position].tolist())
        }
    return dict(positions)


def _name(code: int, targets: tuple[str, ...]) -> str:
    word, place = decode(code)
    return word if code == DRAW else f"{word} {targets[place]}"
