"""`deal`: one hand, told move by move."""

from collections.abc import Iterator

from ...game.checking import Record
from ...game.rotation import passes_deal
from ...game.seating import fill_lineup
from ...inputs.specs import StrategySpecs
from ...inputs.validators import COUNT, Count
from ...layout import PLAYER_COLUMNS, Layout
from ...report import PROVENANCE, Row
from ...runs.run import Run
from ...runs.work import Command, Work, new_report, read_run_options
from ..logs.referee import logged_deals
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..rules.state import State, position_of
from ..simulator.jobs import HandsJob
from ..simulator.simulator import Simulator
from ..solver.registry import REGISTRY
from ..strategy.solved_stacks import check_solved_stacks

COLUMNS = ("deal", "round", "seat", "move", "paid", "pot", *PROVENANCE)


@Command
def deal(
    strategies: StrategySpecs = (),
    *,
    hand: Count = 1,
    players: int | str | None = None,
    rotate: bool | None = None,
    stack: Stacks = None,
    seed: int | str | None = None,
    rules: RulesSource = None,
) -> Work:
    """The moves of hand number `hand` of the `simulate` with this seed. `meta["record"]` is its log line."""
    rules, number = Rules.load(rules), COUNT.read("hand", hand)
    specs = fill_lineup(strategies, players, rules.table_sizes, REGISTRY.default)
    stacks = read_stacks(stack, len(specs), rules.ante)
    passes = passes_deal(rotate, specs)
    table = REGISTRY.table(specs, rules, len(specs))
    check_solved_stacks(table.strategies, stacks)
    columns = (*COLUMNS, *["loser"] * (rules.showdown == "pairwise"), *["chips"] * bool(stacks))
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
        simulator = Simulator.of(table, run)
        record = run.call(lambda: next(HandsJob(simulator, stacks, passes).records(number - 1, 1)))
        report.meta.update(seed=run.seed, record=record)
        deals = logged_deals(record)
        for index, each in enumerate(deals):
            report.details[f"Hands in replay {index}" if index else "Hands"] = _hands(
                simulator, record, each
            )
        if rake := -sum(record["net"]):
            report.note(f"The house kept {rake:,}.")
        start = State.deal(
            run.seed, number, players=table.players, stacks=record.get("stacks"), rules=rules
        )
        return ({**move, "seed": run.seed} for move in _moves(start, deals))

    return table.work(report, produce, read_run_options({"seed": seed}))


def _hands(table: Simulator, record: Record, deal: Record) -> list[Row]:
    seated, ranking = record.get("players", range(1, table.players + 1)), ranking_of(table.rules)
    return [
        {"seat": seat + 1, "player": seated[seat], "strategy": table.labels[seated[seat] - 1]}
        | {"dealt": " ".join(cards), "holding": str(ranking.holding_named(cards))}
        | ({"stack": deal["stacks"][seat]} if "stacks" in deal else {})
        | ({"net": record["net"][seat]} if deal is record else {})
        for seat, cards in enumerate(deal["dealt"])
        if cards
    ]


def _moves(state: State, deals: list[Record]) -> Iterator[Row]:
    for index, deal in enumerate(deals, 1):
        for move in deal["moves"]:
            hand, chips = position_of(state).hand, state.view().chips
            after = {
                "pot": hand.pot + move["paid"],
                "chips": None if chips is None else chips - move["paid"],
            }
            yield {"deal": index, "round": None if hand.invited else hand.round, **move, **after}
            state = state.after(move)
