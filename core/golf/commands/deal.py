"""`deal`: one hand, told move by move."""

from collections.abc import Iterator
from functools import partial

from ...game.checking import Record
from ...game.logs import numbered_records
from ...game.seating import fill_lineup
from ...inputs.specs import StrategySpecs
from ...inputs.validators import COUNT, Count, integer_between
from ...layout import PLAYER_COLUMNS, Layout
from ...report import PROVENANCE, Row
from ...runs.run import Run
from ...runs.work import Command, Work, new_report, read_run_options
from ..rules.settings import PLAYERS, Rules, RulesSource, Totals
from ..rules.state import State
from ..simulator.matches import Matches, match_totals
from ..simulator.simulator import Simulator
from ..strategy.registry import REGISTRY, checked_table

COLUMNS = ("turn", "seat", "top", "move", "drawn", "slot", "discard", "showing", *PROVENANCE)


@Command
def deal(
    strategies: StrategySpecs = (),
    *,
    hand: Count = 1,
    match: Count | None = None,
    totals: Totals | None = None,
    players: int | str | None = None,
    rotate: bool = False,
    seed: int | str | None = None,
    rules: RulesSource = None,
) -> Work:
    """The moves of hand number `hand` of the `simulate` with this seed. `meta["record"]` is its log line."""
    rules, hand = Rules.load(rules), COUNT.read("hand", hand)
    number = None if match is None else COUNT.read("match", match)
    specs = fill_lineup(strategies, players, PLAYERS, REGISTRY.default)
    start = match_totals(totals, match, len(specs), rules)
    table = checked_table(specs, rules, len(specs))
    layout = Layout(COLUMNS, details=PLAYER_COLUMNS, footer=f"{{rules}} Hand {hand:,}.")
    report = new_report(
        "deal",
        layout,
        rules,
        strategies=table.labels,
        hand=hand,
        match=number,
        rotate=rotate,
        **start,
    )

    def play(seeded: Simulator) -> Record:
        if number is None:
            return next(numbered_records(int(hand) - 1, 1, table.players, rotate, seeded.records))
        records = list(Matches(seeded, **start).records(number - 1, 1))
        return records[int(integer_between(1, len(records)).read("hand of that match", hand)) - 1]

    def produce(run: Run) -> Iterator[Row]:
        record = run.call(partial(play, Simulator.of(table, run)))
        report.meta.update(seed=run.seed, record=record)
        state = State.deal(run.seed, hand, players=table.players, rules=rules, match=number)
        for move in record["moves"]:
            before, state = state, state.after(move)
            seat, down = move["seat"], state.face_down(move["seat"])
            showing = (
                "?" if slot in down else card for slot, card in enumerate(state.cards[seat - 1], 1)
            )
            yield move | {
                "turn": len(before.turns) // table.players + 1,
                "top": before.pile[-1],
                "discard": None if move["move"] == "flip" else state.pile[-1],
                "showing": " ".join(showing),
                "seed": run.seed,
            }
        seated = record.get("players", range(1, table.players + 1))
        report.details["Hands"] = [
            {"seat": seat + 1, "player": player, "strategy": table.labels[player - 1]}
            | {"dealt": " ".join(dealt), "final": " ".join(final), "score": score}
            for seat, (player, dealt, final, score) in enumerate(
                zip(seated, record["dealt"], state.cards, state.result)
            )
        ]

    return table.work(report, produce, read_run_options({"seed": seed}))
