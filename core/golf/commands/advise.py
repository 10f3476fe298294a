"""`advise`: what every legal move in one position is worth."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from ...errors import InputError, error_context
from ...inputs.cards import Cards, cyrillic_ace_notes
from ...inputs.specs import StrategySpecs
from ...inputs.validators import Count
from ...layout import SHARE, Column, Layout, hidden_columns
from ...report import PROVENANCE, Row, with_standard_errors
from ...runs.jobs import run_length
from ...runs.work import Command, DirectRows, RunOptions, Work, new_report, read_run_options
from ..advice.goals import GOAL, refuse_sampling
from ..advice.wording import move_in_words, rows_in_words
from ..rules.positions import UNKNOWN_RANK
from ..rules.scoring import check_deck_holds, ranks_of, read_cards
from ..rules.settings import PLAYERS, RANKS, SLOTS, Rules, RulesSource, Totals, read_totals
from ..strategy.move_values import KnownPosition, TargetedMove, move_values

if TYPE_CHECKING:
    from ...runs.run import Run

DEFAULT_SAMPLES = 150_000
_SCORE, _WINS = Column("value", title="expected score"), Column("value", unit=SHARE, title="wins")
LOOKAHEAD_NOTE = (
    "lookahead: this turn counts the cards known to be out, and you play your later turns as well as can be "
    "against typical discards. Opponents' hidden cards are taken to be random."
)
GOAL_NOTE = "The lowest expected score is not always the best chance to win; --goal hand ranks the moves by that."


@Command
def advise(
    *,
    up: Cards = "",
    known: Cards = "",
    top: Cards = "",
    drawn: Cards = "",
    seen: Cards = "",
    opponents: Sequence[Cards] = (),
    players: int | str | None = None,
    goal: str = "score",
    totals: Totals | None = None,
    against: StrategySpecs = (),
    samples: Count | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Every legal move, best first. Each of `opponents` is one player's face-up cards."""
    rules, goal, options = Rules.load(rules), GOAL.read("goal", goal), read_run_options(running)
    given = {"up": up, "known": known, "top": top, "drawn": drawn, "seen": seen}
    cards = {name: _read(name, text) for name, text in given.items()}
    others = [
        _read("opponent", text)
        for text in ([opponents] if isinstance(opponents, str) else opponents)
    ]
    size = PLAYERS.read("players", max(2, len(others) + 1) if players is None else players)
    position = _position(cards, others, rules, size)
    asked = {name: " ".join(each) for name, each in cards.items()}
    shown = {**asked, "opponents": list(map(" ".join, others)), "players": size}
    if totals is not None and goal != "match":
        raise InputError("--totals matter only to --goal match")
    if goal == "score":
        refuse_sampling(against, samples)
        work = _by_score(position, shown)
    else:
        start = (
            read_totals([0] * size if totals is None else totals, size, rules)
            if goal == "match"
            else None
        )
        count = run_length("samples", samples, options, DEFAULT_SAMPLES)
        work = _by_wins(_seated(position), start, against, count, shown | {"goal": goal}, options)
    work.report.notes[:0] = cyrillic_ace_notes(*given.values(), *opponents)
    return work


def _by_score(position: KnownPosition, shown: dict[str, Any]) -> Work:
    exact = len(position.up) == SLOTS - 1 and not position.opponents
    report = new_report("advise", _layout(position, _SCORE), position.rules, **shown)
    report.notes += [LOOKAHEAD_NOTE] * (not exact) + [GOAL_NOTE] * bool(position.opponents)

    @DirectRows
    def produce() -> Iterator[Row]:
        values = move_values(position)
        report.answer = _answer(next(iter(values)), position)
        for (move, target), value in values.items():
            method = "exact" if exact else "lookahead"
            yield {
                "move": move,
                "target": target,
                "value": value,
                "value_se": 0.0,
                "method": method,
            }

    return Work(report, produce)


def _by_wins(
    position: KnownPosition,
    totals: tuple[int, ...] | None,
    against: StrategySpecs,
    samples: int,
    shown: dict[str, Any],
    options: dict[str, Any],
) -> Work:
    from ..advice.goals import rollout_table, win_values  # these load the compiler

    table = rollout_table(against, position.rules, position.players)
    shown |= {"totals": totals and list(totals), "against": table.labels[2:]}
    layout = _layout(position, _WINS, hidden_columns("samples"), PROVENANCE)
    report = new_report("advise", layout, position.rules, **shown, samples=samples)

    def produce(run: "Run") -> Iterator[Row]:
        for row in win_values(position, totals, table, run, samples):
            report.answer = report.answer or _answer((row["move"], row["target"]), position)
            report.note(
                f"wins is the share of {'matches' if totals else 'hands'} that the move wins; ties are split."
            )
            if row["method"] != "exact":
                others = ", ".join(dict.fromkeys(shown["against"]))
                later = ", then as lookahead in later hands" * bool(totals)
                report.note(f"You play on as winner{later}. The others play as {others}.")
            yield row

    return table.work(report, produce, options, **shown)


def _layout(position: KnownPosition, value: Column, *more: tuple[str | Column, ...]) -> Layout:
    arrange = partial(rows_in_words, card=_offered(position))
    return Layout("move", "target", with_standard_errors(value), "method", *more, arrange=arrange)


def _offered(position: KnownPosition) -> str:
    return RANKS[(position.top if position.drawn is None else position.drawn) or 0]


def _answer(best: TargetedMove, position: KnownPosition) -> str:
    words = move_in_words(*best, _offered(position))
    return f"{words[0].upper()}{words[1:]}."


def _read(name: str, cards: Cards) -> list[str]:
    with error_context(f"--{name}"):
        return read_cards(cards)


def _position(
    cards: dict[str, list[str]], others: list[list[str]], rules: Rules, players: int
) -> KnownPosition:
    up, known, top, drawn = (ranks_of(cards[name]) for name in ("up", "known", "top", "drawn"))
    rules.check_table(players)
    if len(up) >= SLOTS:
        raise InputError(
            f"--up has {len(up)} cards; a player with a move to make has at most {SLOTS - 1} face up"
        )
    if len(up) + len(known) > SLOTS:
        raise InputError(
            f"--up and --known make {len(up) + len(known)} cards, and a player has {SLOTS}"
        )
    if len(known) > rules.peek:
        raise InputError(
            f"--known has {len(known)} cards, but a player sees only {rules.peek}; raise --peek"
        )
    if len(top) > 1 or len(drawn) > 1 or not (top or drawn):
        raise InputError(
            "give one card as --top (the pile) and, once you have drawn, one as --drawn"
        )
    if len(others) >= players:
        raise InputError(
            f"{len(others)} opponents do not fit a table of {players}; raise --players"
        )
    for theirs in others:
        if len(theirs) - len(up) not in (0, 1):
            raise InputError(
                f"with {len(up)} of your cards face up, each opponent shows {len(up)} or {len(up) + 1}, "
                f"not {len(theirs)}"
            )
    out = [card for group in (*cards.values(), *others) for card in group]
    check_deck_holds(out, rules.copies(players))
    unknown = SLOTS - len(up) - len(known)
    offered = (top[0] if top else None, drawn[0] if drawn else None)
    rest = (ranks_of(cards["seen"]), list(map(ranks_of, others)))
    position = KnownPosition(rules, players, up, known + [UNKNOWN_RANK] * unknown, *offered, *rest)
    unseen = position.unseen
    if unseen.sum() < (
        needed := unknown + (not drawn) + SLOTS - 1 - len(up)
    ):  # with one for each later turn
        raise InputError(
            f"too many cards are out: this position needs {needed} unseen, and leaves {unseen.sum()}"
        )
    return position


def _seated(position: KnownPosition) -> KnownPosition:
    """The position, with every opponent in playing order. Before anybody has moved, they need not be given."""
    shown = [len(cards) for cards in position.opponents]
    if not position.up and not shown:
        position = replace(position, opponents=[[]] * (position.players - 1))
    elif len(shown) != position.players - 1:
        raise InputError(
            f"--goal needs an --opponent for each of the {position.players - 1} others, not {len(shown)}; "
            'write --opponent "" for one who has not moved yet'
        )
    elif shown != sorted(shown):
        raise InputError(
            "give each --opponent in playing order from the next player: those who show fewer come first"
        )
    hidden = position.down.count(UNKNOWN_RANK) + (
        to_come := sum(SLOTS - len(cards) for cards in position.opponents)
    )
    buried = len(position.seen) + (position.top is not None and position.drawn is not None)
    stock = position.rules.stock(position.players)
    needed = hidden + (0 if stock < SLOTS * position.players else to_come + len(position.down))
    if position.unseen.sum() < needed:
        turns = SLOTS * position.players - to_come - len(position.down)
        raise InputError(
            f"too many cards are out: {turns} turns cannot have buried {buried}; check --seen"
        )
    return position
