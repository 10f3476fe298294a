"""`golf advise`: what every legal move in one position is worth.

Advice on the score alone is a quick command, so modules that import numba are imported only
where moves are played out.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from ...errors import InputError, error_context
from ...inputs.cards import Cards, cyrillic_ace_notes
from ...inputs.specs import StrategySpecs
from ...inputs.validators import Count
from ...layout import SHARE, Column, Layout, hidden_columns
from ...report import PROVENANCE, Z95, Report, Row, with_standard_errors
from ...runs.jobs import run_length
from ...runs.work import DirectRows, Work, command, new_report, read_run_options
from ..advice.goals import GOAL, ROUNDING, exact_win_shares, refuse_sampling
from ..advice.position import has_cards_to_finish, read_position, with_whole_table
from ..advice.wording import move_in_words, rows_in_words
from ..rules.keywords import RunKeywords
from ..rules.scoring import read_cards
from ..rules.settings import PLAYERS, RANKS, SLOTS, Rules, RulesSource, Totals, read_totals
from ..strategy.move_values import KnownPosition, TargetedMove, move_values

if TYPE_CHECKING:
    from ...runs.run import Run

DEFAULT_SAMPLES = 150_000
# Advice on the score also gives each move's share of hands won, from these samples. Their seed is
# fixed unless one is given, so that the same position gets the same advice.
SECOND_OPINION_SAMPLES = 20_000
SECOND_OPINION_SEED = 1

_EXPECTED_SCORE = Column("value", title="expected score")
_HANDS_WON = Column("win_share", unit=SHARE, title="wins the hand")
_AIMS = {"score": "For the lowest score", "hand": "To win the hand", "match": "To win the match"}

WinShares = dict[TargetedMove, tuple[float, float]]  # each move's share, and its standard error


@command
def advise(
    *,
    up: Cards = "",
    known: Cards = "",
    top: Cards = "",
    drawn: Cards = "",
    seen: Cards = "",
    opponents: Sequence[Cards] = (),
    players: int | str | None = None,
    goal: str | None = None,
    totals: Totals | None = None,
    against: StrategySpecs = (),
    samples: Count | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Report every legal move, the best first. Each of `opponents` is one player's face-up cards.

    `goal` defaults to `match` if `totals` or the rule `holes` is set, and otherwise to `score`.
    """
    rules = Rules.load(rules)
    options = read_run_options(running)
    goal = _read_goal(goal, totals, rules)
    typed = {"up": up, "known": known, "top": top, "drawn": drawn, "seen": seen}
    typed_opponents = [opponents] if isinstance(opponents, str) else opponents
    cards = {flag: _read_cards(flag, text, rules) for flag, text in typed.items()}
    others = [_read_cards("opponent", text, rules) for text in typed_opponents]
    size = PLAYERS.read("players", max(2, len(others) + 1) if players is None else players)
    position = read_position(cards, others, rules, size)
    arguments: dict[str, Any] = {flag: " ".join(listed) for flag, listed in cards.items()}
    arguments.update(opponents=[" ".join(shown) for shown in others], players=size, goal=goal)
    if goal == "score":
        refuse_sampling(against, samples)
        work = _by_score(position, arguments, options)
    else:
        match_totals = None
        if goal == "match":
            match_totals = read_totals([0] * size if totals is None else totals, size, rules)
        position = with_whole_table(position, goal)
        work = _by_wins(position, match_totals, against, samples, arguments, options)
    work.report.notes[:0] = cyrillic_ace_notes(*typed.values(), *typed_opponents)
    return work


def _read_goal(goal: str | None, totals: Totals | None, rules: Rules) -> str:
    if goal is None:
        return "match" if totals is not None or rules.holes else "score"
    chosen: str = GOAL.read("goal", goal)
    if totals is not None and chosen != "match":
        raise InputError("--totals matter only to --goal match")
    return chosen


def _read_cards(flag: str, cards: Cards, rules: Rules) -> list[str]:
    with error_context(f"--{flag}"):
        return read_cards(cards, rules)


def _by_score(position: KnownPosition, arguments: dict[str, Any], options: dict[str, Any]) -> Work:
    """Rank the moves by score. If the whole table is known, also give their shares of wins."""
    # This goal takes the opponents in any order. Those who show fewer cards are the next to play.
    position = replace(position, opponents=sorted(position.opponents, key=len))
    knows_everyone = len(position.opponents) == position.players - 1
    if not knows_everyone or not has_cards_to_finish(position):
        report = new_report(
            "advise", _layout(position, _EXPECTED_SCORE), position.rules, **arguments
        )
        if position.opponents and not knows_everyone:
            report.note("Give an --opponent for every other player to see which move wins most.")
        return Work(report, DirectRows(partial(_score_rows, position, report, None)))

    win_columns = (*with_standard_errors(_HANDS_WON), *hidden_columns("win_share_samples"))
    layout = _layout(position, _EXPECTED_SCORE, win_columns)
    report = new_report("advise", layout, position.rules, **arguments)
    if exact := exact_win_shares(position, None):
        shares = {move: (share, 0.0) for move, share in exact.items()}
        return Work(report, DirectRows(partial(_score_rows, position, report, shares)))

    def produce(run: "Run") -> Iterator[Row]:
        for row in _score_rows(position, report, _sampled_win_shares(position, run)):
            yield row | {"win_share_samples": SECOND_OPINION_SAMPLES}

    report.note("Wins are sampled (± is a 95% interval), against lookahead.")
    running = {name: options[name] for name in ("seed", "threads", "progress") if name in options}
    return Work(report, produce, {"seed": SECOND_OPINION_SEED} | running)


def _sampled_win_shares(position: KnownPosition, run: "Run") -> WinShares:
    from ..advice.rollout_values import rollout_table, win_values

    table = rollout_table((), position.rules, position.players)
    rows = win_values(position, None, table, run, SECOND_OPINION_SAMPLES)
    return {(row["move"], row["target"]): (row["value"], row["value_se"]) for row in rows}


def _score_rows(position: KnownPosition, report: Report, wins: WinShares | None) -> Iterator[Row]:
    """Yield a row for each move by its expected score, and set the report's answer."""
    scores = move_values(position)
    best = next(iter(scores))
    report.answer = _recommendation("score", best, position)
    if wins and (winning := _clearly_wins_more(wins, best)):
        report.answer += f" {_recommendation('hand', winning, position)}"
    # Opponents hold back their good cards, which the expected score does not allow for.
    none_held_back = all(len(cards) == SLOTS for cards in position.opponents)
    is_exact = len(position.up) == SLOTS - 1 and none_held_back
    for move, score in scores.items():
        row = {"move": move[0], "target": move[1], "value": score, "value_se": 0.0}
        row["method"] = "exact" if is_exact else "lookahead"
        if wins:
            row["win_share"], row["win_share_se"] = wins[move]
        yield row


def _clearly_wins_more(wins: WinShares, rival: TargetedMove) -> TargetedMove | None:
    """Return the move that wins the most hands, if its lead over `rival` is significant."""
    winning = max(wins, key=lambda move: wins[move][0])
    share, error = wins[winning]
    rival_share, rival_error = wins[rival]
    margin = Z95 * math.hypot(error, rival_error) + ROUNDING
    return winning if share - rival_share > margin else None


def _by_wins(
    position: KnownPosition,
    totals: tuple[int, ...] | None,
    against: StrategySpecs,
    samples: Count | None,
    arguments: dict[str, Any],
    options: dict[str, Any],
) -> Work:
    """Rank the moves by their shares of matches won or, with no `totals`, of hands won."""
    from ..advice.rollout_values import OWN_STRATEGIES, rollout_table, win_values

    count = run_length("samples", samples, options, DEFAULT_SAMPLES)
    # A count or a precision that the user asks for holds for every move. So does the count in a
    # checkpoint, which a later run may extend.
    drops_worse = samples is None and options.keys().isdisjoint({"precision", "checkpoint"})
    goal = arguments["goal"]
    table = rollout_table(against, position.rules, position.players)
    opponents = table.labels[len(OWN_STRATEGIES) :]
    arguments = arguments | {"totals": list(totals) if totals else None, "against": opponents}
    wins = Column("value", unit=SHARE, title=f"wins the {goal}")
    layout = _layout(position, wins, hidden_columns("samples"), PROVENANCE)
    report = new_report("advise", layout, position.rules, **arguments, samples=count)

    def produce(run: "Run") -> Iterator[Row]:
        for row in win_values(position, totals, table, run, count, drops_worse=drops_worse):
            if not report.answer:
                report.answer = _recommendation(goal, (row["move"], row["target"]), position)
            if row["method"] != "exact":
                report.note(f"The others play as {', '.join(dict.fromkeys(opponents))}.")
            yield row

    return table.work(report, produce, options, **arguments)


def _layout(position: KnownPosition, value: Column, *later: tuple[str | Column, ...]) -> Layout:
    arrange = partial(rows_in_words, card=_offered_card(position))
    return Layout("move", "target", with_standard_errors(value), "method", *later, arrange=arrange)


def _offered_card(position: KnownPosition) -> str:
    rank = position.top if position.drawn is None else position.drawn
    assert rank is not None
    return RANKS[rank]


def _recommendation(goal: str, move: TargetedMove, position: KnownPosition) -> str:
    return f"{_AIMS[goal]}, {move_in_words(*move, _offered_card(position))}."
