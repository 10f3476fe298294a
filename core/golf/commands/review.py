"""`review`: grade one player's decisions in a log, as `advise` would have valued them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain

from ...errors import InputError
from ...files import FilePath
from ...game.checking import LoggedHand
from ...game.review import Decision, Graded, LeftOut, Scale, Subject, players_of, review_work
from ...inputs.specs import StrategySpecs, as_specs, files_of, label
from ...inputs.text import TextFile
from ...inputs.values import LARGEST_COUNT, Count, whole
from ...layout import SHARE
from ...report import Progress, Row
from ...runs.run import Run
from ...runs.work import Command, Work, checked, new_report
from ..rules.scoring import NOT_SEEN
from ..rules.settings import SLOTS, Rules, RulesSource, match_is_over
from ..rules.state import State
from ..rules.view import UNKNOWN_CARD, View
from ..strategy.valuing import Choice, Position, move_values
from .advise import GOAL, refuse_sampling
from .check import referee
from .goals import rollout_table, win_values
from .wording import said

USUAL_SAMPLES = 10_000
SAMPLES = whole(100, LARGEST_COUNT)  # fewer give no error bar that a verdict could rest on
POINTS, SHARES = Scale("points", 0.5, 2), Scale(SHARE, 0.02, 0.08)


@Command
def review(
    file: FilePath,
    *,
    seat: int | str | None = None,
    player: int | str | None = None,
    hands: Count | None = None,
    goal: str = "score",
    against: StrategySpecs = (),
    samples: Count | None = None,
    encoding: str | None = None,
    rules: RulesSource = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
) -> Work:
    """A row for each decision of that seat or player, the costliest first. `details["Summary"]` adds them up."""
    rules, goal, subject = Rules.load(rules), GOAL.read("goal", goal), Subject.of(seat, player, hands)
    options, named = checked({"seed": seed, "threads": threads, "progress": progress}), as_specs(against)
    scale, sampling = POINTS if goal == "score" else SHARES, {}
    if goal == "score":
        refuse_sampling(against, samples)
    else:
        count = SAMPLES.read("samples", USUAL_SAMPLES if samples is None else samples)
        sampling = {"against": list(map(label, named)), "samples": count}
    layout = scale.layout(in_words, "lookahead" if goal == "score" else "exact")
    report = new_report("review", layout, rules, file=str(file), **subject._asdict(), goal=goal, **sampling)
    effect = "adds to the expected score" if goal == "score" else f"takes off the chance of winning the {goal}"
    report.note(f"A cost is what the move {effect}.")
    standings, table = _Standings(), cache(partial(rollout_table, named))

    def grade(hand: LoggedHand, seat: int, run: Run) -> Graded:
        if goal == "score":
            return graded_by_score(hand, seat, run)
        totals, rules = standings.before(hand) if goal == "match" else (None, hand.states[0].rules)
        own_first, decisions = totals and totals[seat - 1 :] + totals[: seat - 1], []
        for index, (step, view, move) in enumerate(_decisions(hand.states, seat)):
            if NOT_SEEN in chain(view.pile, *view.opponents):
                raise LeftOut(f"--goal {goal} needs every card that was face up, and one is xx")
            position, seated = replace(Position.of(view), rules=rules), table(rules.for_strategies(), view.players)
            first, *_ = win_values(position, own_first, seated, run.part(index, 2 * SLOTS), count, move)
            best = (first["move"], first["target"]), first["value"], first["value_se"] or 0.0
            decisions.append(_decision(step, view, move, best, scale))
        return Graded(decisions)

    files = files_of(named)
    log = TextFile(file, encoding, is_strict=False)
    return review_work(report, log, referee, rules, subject=subject, grade=grade, options=options, inputs=files)


def graded_by_score(hand: LoggedHand, seat: int, run: Run) -> Graded:
    return Graded([by_score(*each) for each in _decisions(hand.states, seat)])


def by_score(step: int, view: View, move: Choice) -> Decision:
    values = move_values(Position.of(view))
    best = next(iter(values))
    return _decision(step, view, move, (best, values[move] - values[best], 0.0), POINTS)


def _decision(step: int, view: View, move: Choice, lead: tuple[Choice, float, float], scale: Scale) -> Decision:
    """`lead` is the best move, by how much it beats this one, and the error of that."""
    best, cost, error = lead if lead[1] > 1e-9 else (move, 0.0, 0.0)
    down = "".join(view.known) + "?" * view.unknown
    where = f"{''.join(view.up)}/{down}, {'drew' if view.drawn else 'top'} {view.card}"
    return Decision(step, _words(move), _words(best), cost, error, scale.verdict(cost, error), where)


def _decisions(states: list[State], seat: int) -> Iterator[tuple[int, View, Choice]]:
    """A draw and what follows it are two decisions of one step."""
    between_turns = [state for state in states if not state.drawn]
    for step, (state, turn) in enumerate(zip(between_turns, states[-1].turns), 1):
        if turn.seat == seat:
            if turn.drawn:
                yield step, _view(state), ("draw", None)
            holding = state.after(("draw", turn.drawn)) if turn.drawn else state
            yield step, _view(holding), (turn.move, target_in(state, turn.slot))


def _view(state: State) -> View:
    try:
        return state.view()
    except InputError as error:  # a card that the player saw is logged as xx
        raise LeftOut(str(error)) from None


def target_in(state: State, slot: int) -> str:
    """What the seat to move knows of one of its face-down cards."""
    seat = state.seat or 0
    return state.cards[seat - 1][slot - 1] if slot in state.remembered(seat) else UNKNOWN_CARD


def _words(move: Choice) -> str:
    return " ".join(filter(None, move))


def in_words(row: Row) -> str:
    up, down, source, card = re.split("/|, | ", row["position"])
    move, best = (said(*row[name].split()) for name in ("move", "best"))
    held = f"{' '.join(up)} up and " * bool(up) + f"{' '.join(down)} down"
    story = f"With {held}, you {'drew' if source == 'drew' else 'were offered'} {card} and chose to {move}."
    return story + f" Better: {best}." * (best != move)


class _Standings:
    """The totals of a log's matches, followed from hand to hand."""

    def __init__(self) -> None:
        self._totals: dict[str, int] = {}
        self._next: tuple[object, object] | None = None

    def before(self, hand: LoggedHand) -> tuple[tuple[int, ...], Rules]:
        """The totals by seat, and the rules for what is left of the match."""
        record, first, last = hand.record, hand.states[0], hand.states[-1]
        number, players = record.get("hand"), players_of(hand)
        is_counted = "match" in record and type(number) is int and number >= 1
        if first.start.totals or (is_counted and number == 1):
            self._totals = dict(zip(players, first.start.totals or [0] * len(players)))
        elif not is_counted or self._next != (record["match"], number) or set(players) != set(self._totals):
            raise LeftOut("--goal match needs this hand's totals, or every hand of its match before it, in order")
        totals, rules = tuple(self._totals[player] for player in players), first.rules
        played = record["hand"] - 1 if is_counted else 0
        if match_is_over(rules, played, max(totals)):
            raise LeftOut("the match was over before this hand; give its --target or --holes")
        scores = zip(players, totals, last._known_scores)
        self._totals = {player: total + score for player, total, score in scores if score is not None}
        self._next = (record.get("match"), played + 2)
        return totals, replace(rules, holes=rules.holes and rules.holes - played)
