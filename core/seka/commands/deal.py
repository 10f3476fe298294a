"""`deal`: replay one simulated hand, move by move."""

import json
from collections.abc import Iterator
from typing import Unpack

from ...game.checking import Record
from ...game.rotation import passes_deal
from ...game.seating import fill_lineup
from ...inputs.specs import StrategySpecs
from ...inputs.validators import COUNT, Count
from ...layout import PLAYER_COLUMNS, Layout
from ...report import PROVENANCE, Row
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..logs.referee import logged_deals
from ..logs.writing import HandsLog
from ..rules.keywords import RuleKeywords
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..rules.state import State, position_of
from ..simulator.jobs import HandsJob
from ..simulator.simulator import Simulator
from ..solver.registry import REGISTRY
from ..strategy.solved_stacks import check_solved_stacks

_COLUMNS: tuple[str, ...] = ("deal", "round", "seat", "move", "paid", "pot", *PROVENANCE)


@command
def deal(
    strategies: StrategySpecs = (),
    *,
    hand: Count = 1,
    players: int | str | None = None,
    rotate: bool | None = None,
    stack: Stacks = None,
    seed: int | str | None = None,
    rules: RulesSource = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Report the moves of hand number `hand` of the `simulate` that has the same seed and options.

    The report's details list each seat's cards, and its `meta["record"]` is the hand's log record.
    """
    rules = Rules.load(rules)
    number = COUNT.read("hand", hand)
    specs = fill_lineup(strategies, players, rules.table_sizes, REGISTRY.default)
    stacks = read_stacks(stack, len(specs), rules.ante)
    passes = passes_deal(rotate, specs)
    table = REGISTRY.table(specs, rules, len(specs))
    check_solved_stacks(table.strategies, stacks)
    columns = _COLUMNS
    if rules.showdown == "pairwise":
        columns += ("loser",)
    if stacks:
        columns += ("chips",)
    layout = Layout(columns, details=PLAYER_COLUMNS, footer=f"{{rules}} Hand {number:,}.")
    report = new_report(
        "deal",
        layout,
        rules,
        strategies=table.labels,
        hand=number,
        rotate=passes,
        **stack_option(stacks),
    )

    def produce(run: Run) -> Iterator[Row]:
        job = HandsJob(Simulator.of(table, run), stacks, passes)
        record = run.call(lambda: json.loads(HandsLog(job).lines(number - 1, 1)[0]))
        report.meta.update(seed=run.seed, record=record)
        deals = logged_deals(record)
        for replay, logged in enumerate(deals):
            title = f"Hands in replay {replay}" if replay else "Hands"
            report.details[title] = list(_seat_rows(rules, table.labels, record, logged))
        if rake := -sum(record["net"]):
            report.note(f"The house kept {rake:,}.")
        start = State.deal(
            run.seed, number, players=table.players, stacks=record.get("stacks"), rules=rules
        )
        return ({**move, "seed": run.seed} for move in _move_rows(start, deals))

    return table.work(report, produce, read_run_options({"seed": seed}))


def _seat_rows(rules: Rules, labels: list[str], record: Record, logged: Record) -> Iterator[Row]:
    """Yield a row for each seat that took part in one deal of a hand.

    `record` is the whole hand's. `logged` is the deal's, which for the first deal is `record`.
    """
    ranking = ranking_of(rules)
    seating = record.get("players", range(1, len(labels) + 1))
    for seat, (player, cards) in enumerate(zip(seating, logged["dealt"])):
        if not cards:
            continue
        row = {
            "seat": seat + 1,
            "player": player,
            "strategy": labels[player - 1],
            "dealt": " ".join(cards),
            "holding": str(ranking.holding_named(cards)),
        }
        if "stacks" in logged:
            row["stack"] = logged["stacks"][seat]
        if logged is record:
            row["net"] = record["net"][seat]
        yield row


def _move_rows(state: State, deals: list[Record]) -> Iterator[Row]:
    """Replay a hand from `state`, and yield each move with the pot and the chips left after it."""
    for number, logged in enumerate(deals, 1):
        for move in logged["moves"]:
            hand = position_of(state).hand
            chips = state.view().chips
            yield {
                "deal": number,
                "round": None if hand.invited else hand.round,  # joining a replay is in no round
                **move,
                "pot": hand.pot + move["paid"],
                "chips": None if chips is None else chips - move["paid"],
            }
            state = state.after(move)
