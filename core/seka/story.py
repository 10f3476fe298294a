"""`deal`: one hand, told move by move."""

from collections.abc import Iterator
from dataclasses import replace

from ..inputs.specs import StrategySpecs
from ..inputs.values import COUNT, Count
from ..report import PROVENANCE, Row
from ..runs.logs import Record, numbered_records
from ..runs.seating import line_up
from ..runs.session import Session
from ..runs.work import Command, Work, checked, new_report
from .players import ROSTER
from .rules import Rules, RulesSource
from .scoring import ranking_of
from .table import Table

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
    specs = line_up(strategies, players, rules.table_sizes, ROSTER.usual)
    table = Table.of(specs, rules, len(specs))
    report = new_report("deal", COLUMNS, rules, strategies=table.labels, hand=number, rotate=rotate)

    def produce(session: Session) -> Iterator[Row]:
        records = numbered_records(number - 1, 1, table.players, rotate, replace(table, seed=session.seed).records)
        record = session.call(lambda: next(records))
        report.meta.update(seed=session.seed, record=record)
        deals = [record, *record.get("replays", [])]
        for index, each in enumerate(deals):
            report.details[f"Hands in replay {index}" if index else "Hands"] = _hands(table, record, each)
        if rake := -sum(record["net"]):
            report.note(f"The house kept {rake:,}.")
        return ({**move, "seed": session.seed} for move in _moves(deals, table.rules.ante * table.players))

    return Work(report, produce, checked({"seed": seed}))


def _hands(table: Table, record: Record, deal: Record) -> list[Row]:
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
