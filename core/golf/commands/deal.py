"""`golf deal`: one hand of a simulation, replayed move by move."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

from ...game.checking import Record
from ...game.rotation import passes_deal
from ...game.seating import fill_lineup
from ...inputs.specs import StrategySpecs
from ...inputs.validators import COUNT, Count, integer_between
from ...layout import PLAYER_COLUMNS, Layout
from ...report import PROVENANCE, Row
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..logs.writing import hand_record, match_records
from ..rules.keywords import RuleKeywords
from ..rules.settings import PLAYERS, Rules, RulesSource, Totals
from ..rules.state import State
from ..simulator.matches import Matches, match_totals
from ..simulator.simulator import Simulator
from ..strategy.registry import REGISTRY, checked_table

COLUMNS = ("turn", "seat", "top", "move", "drawn", "slot", "discard", "showing", *PROVENANCE)


@command
def deal(
    strategies: StrategySpecs = (),
    *,
    hand: Count = 1,
    match: Count | None = None,
    totals: Totals | None = None,
    players: int | str | None = None,
    rotate: bool | None = None,
    seed: int | str | None = None,
    rules: RulesSource = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Report the moves of hand number `hand` of the `simulate` with the same arguments.

    `meta["record"]` is the hand's line in that simulation's log.
    """
    rules = Rules.load(rules)
    hand_number = int(COUNT.read("hand", hand))
    match_number = None if match is None else COUNT.read("match", match)
    specs = fill_lineup(strategies, players, PLAYERS, REGISTRY.default)
    passes = passes_deal(rotate, specs)
    totals_option = match_totals(totals, match, len(specs), rules)
    table = checked_table(specs, rules, len(specs))
    layout = Layout(COLUMNS, details=PLAYER_COLUMNS, footer=f"{{rules}} Hand {hand_number:,}.")
    arguments = {"hand": hand_number, "match": match_number, "rotate": passes}
    report = new_report(
        "deal", layout, rules, strategies=table.labels, **arguments, **totals_option
    )

    def play(simulator: Simulator) -> Record:
        if match_number is None:
            return hand_record(simulator, passes, hand_number - 1)
        records = match_records(Matches(simulator, **totals_option), match_number - 1)
        integer_between(1, len(records)).read("hand of that match", hand_number)
        return records[hand_number - 1]

    def produce(run: Run) -> Iterator[Row]:
        record = run.call(partial(play, Simulator.of(table, run)))
        report.meta.update(seed=run.seed, record=record)
        state = State.deal(
            run.seed, hand_number, players=table.players, rules=rules, match=match_number
        )
        for move in record["moves"]:
            before = state
            state = before.after(move)
            yield _move_row(move, before, state) | {"seed": run.seed}
        report.details["Hands"] = list(_seat_rows(record, state, table.labels))

    return table.work(report, produce, read_run_options({"seed": seed}))


def _move_row(move: Record, before: State, after: State) -> Row:
    """Return a logged move with the pile that it met, and the cards that the seat then shows."""
    face_down = after.face_down(move["seat"])
    cards = after.cards[move["seat"] - 1]
    showing = ["?" if slot in face_down else card for slot, card in enumerate(cards, 1)]
    return move | {
        "turn": len(before.turns) // before.players + 1,
        "top": before.pile[-1],
        "discard": None if move["move"] == "flip" else after.pile[-1],
        "showing": " ".join(showing),
    }


def _seat_rows(record: Record, final: State, labels: list[str]) -> Iterator[Row]:
    """Yield each seat's player, their cards at the start and at the end, and their score."""
    seating = record.get("players", range(1, final.players + 1))
    for seat, player in enumerate(seating):
        yield {
            "seat": seat + 1,
            "player": player,
            "strategy": labels[player - 1],
            "dealt": " ".join(record["dealt"][seat]),
            "final": " ".join(final.cards[seat]),
            "score": final.result[seat],
        }
