"""`deal`: one hand, told move by move."""

from collections.abc import Iterator
from functools import partial

from ...game.logs import Record, numbered_records
from ...game.seating import line_up
from ...inputs.specs import StrategySpecs
from ...inputs.values import COUNT, Count, whole
from ...layout import PLAYER, Layout
from ...report import PROVENANCE, Row
from ...runs.run import Run
from ...runs.work import Command, Work, checked, new_report
from ..kernels.matches import Matches
from ..kernels.simulator import Simulator
from ..rules.settings import PLAYERS, Rules, RulesSource
from ..strategy.registry import REGISTRY, checked_table

COLUMNS = ("turn", "seat", "top", "move", "drawn", "slot", "discard", "showing", *PROVENANCE)


def _retell(record: Record) -> Iterator[tuple[Row, list[list[str]]]]:
    """Each move in full, with everyone's cards after it."""
    cards, top = [list(hand) for hand in record["dealt"]], record["top"]
    for move in record["moves"]:
        hand, slot, before = cards[move["seat"] - 1], move["slot"] - 1, top
        top = move.get("drawn", top)
        if move["move"] in ("take", "keep"):
            hand[slot], top = top, hand[slot]
        yield {**move, "top": before, "discard": None if move["move"] == "flip" else top}, cards


def final_cards(record: Record) -> list[list[str]]:
    *_, (_, cards) = _retell(record)
    return cards


@Command
def deal(
    strategies: StrategySpecs = (),
    *,
    hand: Count = 1,
    match: Count | None = None,
    players: int | str | None = None,
    rotate: bool = False,
    seed: int | str | None = None,
    rules: RulesSource = None,
) -> Work:
    """The moves of hand number `hand` of the `simulate` with this seed. `meta["record"]` is its log line."""
    rules, hand = Rules.load(rules), COUNT.read("hand", hand)
    number = None if match is None else COUNT.read("match", match)
    specs = line_up(strategies, players, PLAYERS, REGISTRY.usual)
    table = checked_table(specs, rules, len(specs))
    layout = Layout(COLUMNS, details=PLAYER, footer=f"{{rules}} Hand {hand:,}.")
    report = new_report("deal", layout, rules, strategies=table.labels, hand=hand, match=number, rotate=rotate)

    def play(seeded: Simulator) -> Record:
        if number is None:
            return next(numbered_records(int(hand) - 1, 1, table.players, rotate, seeded.records))
        records = list(Matches(seeded).records(number - 1, 1))
        return records[int(whole(1, len(records)).read("hand of that match", hand)) - 1]

    def produce(run: Run) -> Iterator[Row]:
        record = run.call(partial(play, Simulator.of(table, run.seed, run.progress)))
        report.meta.update(seed=run.seed, record=record)
        seated = record.get("players", range(1, table.players + 1))
        report.details["Hands"] = [
            {"seat": seat + 1, "player": player, "strategy": table.labels[player - 1]}
            | {"dealt": " ".join(record["dealt"][seat]), "final": " ".join(final), "score": record["scores"][seat]}
            for seat, (player, final) in enumerate(zip(seated, final_cards(record)))
        ]
        showing = [["?"] * len(cards) for cards in record["dealt"]]
        for step, (move, cards) in enumerate(_retell(record)):
            seat, slot = move["seat"] - 1, move["slot"] - 1
            showing[seat][slot] = cards[seat][slot]
            yield {**move, "turn": step // table.players + 1, "showing": " ".join(showing[seat]), "seed": run.seed}

    return Work(report, produce, checked({"seed": seed}), inputs=table.files)
