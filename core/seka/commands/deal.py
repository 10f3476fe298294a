"""`deal`: one hand, told move by move."""

from collections.abc import Iterator

from ...game.logs import Record, numbered_records
from ...game.seating import line_up
from ...inputs.specs import StrategySpecs
from ...inputs.values import COUNT, Count
from ...layout import PLAYER, Layout
from ...report import PROVENANCE, Row
from ...runs.run import Run
from ...runs.work import Command, Work, checked, new_report
from ..kernels.simulator import Simulator
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from .registry import REGISTRY

COLUMNS = ("deal", "round", "seat", "move", "paid", "pot", *PROVENANCE)


@Command
def deal(
    strategies: StrategySpecs = (),
    *,
    hand: Count = 1,
    players: int | str | None = None,
    rotate: bool = False,
    seed: int | str | None = None,
    rules: RulesSource = None,
) -> Work:
    """The moves of hand number `hand` of the `simulate` with this seed. `meta["record"]` is its log line."""
    rules, number = Rules.load(rules), COUNT.read("hand", hand)
    specs = line_up(strategies, players, rules.table_sizes, REGISTRY.usual)
    table = REGISTRY.table(specs, rules, len(specs))
    layout = Layout(COLUMNS, details=PLAYER, footer=f"{{rules}} Hand {number:,}.")
    report = new_report("deal", layout, rules, strategies=table.labels, hand=number, rotate=rotate)

    def produce(run: Run) -> Iterator[Row]:
        simulator = Simulator.of(table, run.seed, run.progress)
        records = numbered_records(number - 1, 1, table.players, rotate, simulator.records)
        record = run.call(lambda: next(records))
        report.meta.update(seed=run.seed, record=record)
        deals = [record, *record.get("replays", [])]
        for index, each in enumerate(deals):
            report.details[f"Hands in replay {index}" if index else "Hands"] = _hands(simulator, record, each)
        if rake := -sum(record["net"]):
            report.note(f"The house kept {rake:,}.")
        return ({**move, "seed": run.seed} for move in _moves(deals, table.rules.ante * table.players))

    return Work(report, produce, checked({"seed": seed}), inputs=table.files)


def _hands(table: Simulator, record: Record, deal: Record) -> list[Row]:
    seated, ranking = record.get("players", range(1, table.players + 1)), ranking_of(table.rules)
    return [
        {"seat": seat + 1, "player": seated[seat], "strategy": table.labels[seated[seat] - 1]}
        | {"dealt": " ".join(cards), "holding": str(ranking.holding_named(cards))}
        | ({"net": record["net"][seat]} if deal is record else {})
        for seat, cards in enumerate(deal["dealt"])
        if cards
    ]


def _moves(deals: list[Record], pot: int) -> Iterator[Row]:
    for index, deal in enumerate(deals, 1):
        round_, last_seat = 1, 0
        for move in deal["moves"]:
            pot += move["paid"]
            betting = move["move"] not in ("join", "decline")
            if betting:
                round_, last_seat = round_ + (move["seat"] <= last_seat), move["seat"]
            yield {"deal": index, "round": round_ if betting else None, **move, "pot": pot}
