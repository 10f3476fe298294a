"""`cardodds golf`."""

from typing import Any

import click

from cardodds import golf as api
from cardodds.runs.work import Work

from . import options
from .game import GameGroup
from .logs import add_check_audit_and_bot
from .options import Decorator, choice_option, list_option, option

golf = GameGroup(
    api.Rules,
    "Ukrainian Poker, a four-card Golf. Also answers to 'ukrainian'.",
    "golf score 6 6 K A",
    "golf simulate -s lookahead -s threshold --hands 10M",
)
TOTALS = list_option(
    "--totals", metavar="N,N,...", help="Start each match from these totals, by seat."
)
MATCHES = options.combined(
    option("--matches", metavar="COUNT", help="Play whole matches instead."), TOTALS
)
AGAINST = option(
    "--against",
    metavar="STRATEGY",
    multiple=True,
    help="The opponents' strategies, from the next player on; the last fills the rest."
    "  [default: lookahead]",
)
LINE_UP = options.line_up("lookahead")


def goal_option(default: str) -> Decorator:
    """Return the flag `--goal`, whose default differs between commands."""
    about = "Judge moves by the expected score, or by the chance of winning the hand or the match."
    return choice_option("--goal", "score", "hand", "match", help=f"{about}  [default: {default}]")


@golf.does("score 6 6 K A", "score --file hands.csv -o scores.csv")
@click.argument("cards", nargs=-1)
@options.HAND_FILE
def score(**arguments: Any) -> Work:
    """Score four cards, or every hand in a file."""
    return api.score.prepare(**arguments)


@golf.does("odds", "odds --by kind --decks 2")
@choice_option("--by", "score", "kind", help="What to give the odds of.  [default: score]")
@options.PLOT
def odds(**arguments: Any) -> Work:
    """Exact odds of each dealt score or kind of hand."""
    return api.odds.prepare(**arguments)


@golf.does(
    "simulate -s lookahead -s threshold:take=4 --hands 10M --seed 1",
    "simulate --players 4 --matches 100k",
)
@LINE_UP
@options.HANDS
@MATCHES
@choice_option(
    "--by", "player", "score", help="A row for each player, or for each final score too."
)
@options.LOG
@options.RUN
@options.DEVICE
@options.PLOT
def simulate(**arguments: Any) -> Work:
    """Expected scores and shares of wins, from hands or matches."""
    return api.simulate.prepare(**arguments)


@golf.does(
    "compare expert lookahead threshold --deals 100k",
    "compare chart flip --field lookahead --players 4",
)
@options.CONTEST
@MATCHES
@options.RUN
@options.DEVICE
@options.PLOT
def compare(**arguments: Any) -> Work:
    """Which strategy is better, on the same deals from every seat."""
    return api.compare.prepare(**arguments)


@golf.does("deal --seed 1 --hand 7")
@LINE_UP
@options.SEED
@options.HAND_NUMBER
@option("--match", metavar="M", help="Take the hand from this match of simulate --matches.")
@TOTALS
def deal(**arguments: Any) -> Work:
    """Tell one hand of a simulation, move by move."""
    return api.deal.prepare(**arguments)


@golf.does(
    "advise --up 7 --known 9 --top 4",
    'advise --up "7 7 K" --top 9 --drawn 3 --seen "3 3 A"',
    'advise --up "7 7" --known 9 --top 4 --opponent "A 2" --totals 44,31',
)
@list_option("--up", metavar="CARDS", help="Your face-up cards.")
@list_option("--known", metavar="CARDS", help="Your face-down cards that you remember.")
@option("--top", metavar="CARD", help="The card on the pile.")
@option("--drawn", metavar="CARD", help="The card that you drew, if you have.")
@list_option("--seen", metavar="CARDS", help="Other cards known to be out.")
@option(
    "--opponent",
    "opponents",
    metavar="CARDS",
    multiple=True,
    help="One opponent's face-up cards; repeat it.",
)
@option("--players", metavar="N", help="Table size.  [default: you and the opponents given, or 2]")
@goal_option("match with --totals or --holes, else score")
@AGAINST
@list_option(
    "--totals", metavar="N,N,...", help="The match totals: your own, then each opponent's."
)
@option("--samples", metavar="COUNT", help="Times to play on after each move.  [default: 150k]")
@options.RUN
def advise(**arguments: Any) -> Work:
    """Rank every legal move in a position, by expected score or by the chance to win."""
    return api.advise.prepare(**arguments)


@golf.does("solve", "solve --peek 1 --format markdown")
@options.TABLE_SIZE
@option(
    "--deals", metavar="COUNT", help="Deals over which to measure the chart's loss.  [default: 1M]"
)
@options.RUN
def solve(**arguments: Any) -> Work:
    """Print the lookahead strategy as a one-page chart."""
    return api.solve.prepare(**arguments)


add_check_audit_and_bot(golf, strongest="winner")


@golf.does(
    "review hands.jsonl --seat 1",
    "review hands.jsonl --player 2 --hands 20 --goal hand --against threshold",
)
@options.LOG_TO_READ
@options.REVIEWED
@goal_option("match for a log of matches, else score")
@AGAINST
@option("--samples", metavar="COUNT", help="Times to play on after each move.  [default: 10k]")
@options.SEED
@options.THREADS
def review(**arguments: Any) -> Work:
    """What each of one player's decisions in a log cost, the worst first."""
    return api.review.prepare(**arguments)


@golf.does("play", "play --players 4 --against threshold --coach tell")
@options.PLAY
@goal_option("match")
def play(**arguments: Any) -> Work:
    """Play a match, with a coach.

    At the prompt, type a move or its first letters, or hint, help or quit.
    """
    return golf.play(**arguments)


@golf.does(
    "export lookahead -o lookahead.json",
    "export chart --players 8 --peek 1 -o chart.json",
    document=True,
)
@options.EXPORT
def export(**arguments: Any) -> Work:
    """Write a strategy as a JSON table that another program can play."""
    return api.export.prepare(**arguments)


golf.lists_rules_and_strategies("rules --peek 3 -o club.toml")
