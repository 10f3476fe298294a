"""The flags and help of `cardodds golf`. Each function's docstring is its command's help."""

from typing import Any

import click

from cardodds import golf as api
from cardodds.runs.work import Work, first_step

from . import options
from .game import GameGroup
from .logs import add_check_audit_and_bot
from .options import Decorator, choice_option, list_option, option

golf = GameGroup(
    api.Rules,
    "Ukrainian Poker, a four-card Golf (alias: ukrainian).",
    "golf score 6 6 K A",
    "golf simulate -s lookahead -s threshold --hands 10M",
)
LINEUP = options.lineup("lookahead")
TOTALS = list_option("--totals", "N,N,...", "Start each match from these totals, by seat.")
MATCHES = options.combined(
    option("--matches", "COUNT", "Play this many whole matches instead of single hands."), TOTALS
)
AGAINST = option(
    "--against",
    "STRATEGY",
    "An opponent's strategy; repeat for each, from the next player. The last fills the rest.",
    "lookahead",
    multiple=True,
)


def _goal_option(default: str) -> Decorator:
    about = "Judge moves by the expected score, or by the chance of winning the hand or the match."
    return choice_option("--goal", "score hand match", about, default)


def _samples_option(default: str) -> Decorator:
    return option("--samples", "COUNT", "Number of simulations for each move.", default)


@golf.report_command("score 6 6 K A", "score --file hands.csv -o scores.csv")
@click.argument("cards", nargs=-1)
@options.HAND_FILE
def score(**arguments: Any) -> Work:
    """Score four cards, or every hand in a file."""
    return first_step(api.score)(**arguments)


@golf.report_command("odds", "odds --by kind --decks 2")
@choice_option("--by", "score kind", "Show a row for each score, or each kind of hand.", "score")
@options.PLOT
def odds(**arguments: Any) -> Work:
    """Show the exact odds of being dealt each score or kind of hand."""
    return first_step(api.odds)(**arguments)


@golf.report_command(
    "simulate -s lookahead -s threshold:take=4 --hands 10M --seed 1",
    "simulate --players 4 --matches 100k",
)
@LINEUP
@options.HANDS
@MATCHES
@choice_option(
    "--by", "player score", "Show a row for each player, or each player's final score.", "player"
)
@options.LOG
@options.RUN
@options.DEVICE
@options.PLOT
def simulate(**arguments: Any) -> Work:
    """Simulate hands or matches, and show each player's mean score and wins."""
    return first_step(api.simulate)(**arguments)


@golf.report_command(
    "compare expert lookahead threshold --deals 100k",
    "compare chart flip --field lookahead --players 4",
)
@options.COMPARISON
@MATCHES
@options.RUN
@options.DEVICE
@options.PLOT
def compare(**arguments: Any) -> Work:
    """Compare strategies, playing the same deals from every seat.

    "Hands to lead" is how many hands of ordinary play it takes until the better strategy is
    ahead 95% of the time.
    """
    return first_step(api.compare)(**arguments)


@golf.report_command("deal --seed 1 --hand 7")
@LINEUP
@options.SEED
@options.HAND_NUMBER
@option("--match", "M", "Take the hand from match M of simulate --matches.")
@TOTALS
def deal(**arguments: Any) -> Work:
    """Show one hand of a simulation, move by move."""
    return first_step(api.deal)(**arguments)


@golf.report_command(
    "advise --up 7 --known 9 --top 4",
    'advise --up "7 7 K" --top 9 --drawn 3 --seen "3 3 A"',
    'advise --up "7 7" --known 9 --top 4 --opponent "A 2" --totals 44,31',
)
@list_option("--up", "CARDS", "Your face-up cards.")
@list_option("--known", "CARDS", "Your face-down cards that you remember.")
@option("--top", "CARD", "The top card of the discard pile.")
@option("--drawn", "CARD", "The card that you drew, if you have drawn.")
@list_option("--seen", "CARDS", "Other cards that you know are out of the deck.")
@option(
    "--opponent opponents",
    "CARDS",
    "An opponent's face-up cards; repeat for each opponent.",
    multiple=True,
)
@option("--players", "N", "Number of players.", "you and the opponents given, or 2")
@_goal_option("match with --totals or --holes, else score")
@AGAINST
@list_option("--totals", "N,N,...", "The match totals: yours, then each opponent's.")
@_samples_option("150k, or fewer for a clearly worse move")
@options.RUN
def advise(**arguments: Any) -> Work:
    """Rank your legal moves by expected score or by chance of winning."""
    return first_step(api.advise)(**arguments)


@golf.report_command("solve", "solve --peek 1 --format markdown")
@options.TABLE_SIZE
@option("--deals", "COUNT", "Number of deals over which to measure the chart's loss.", "1M")
@options.RUN
def solve(**arguments: Any) -> Work:
    """Print the lookahead strategy as a one-page chart."""
    return first_step(api.solve)(**arguments)


@golf.report_command(
    "review hands.jsonl --seat 1",
    "review hands.jsonl --player 2 --hands 20 --goal hand --against threshold",
)
@options.LOG_TO_READ
@options.REVIEWED
@_goal_option("match for a log of matches, else score")
@AGAINST
@_samples_option("10k")
@options.SEED
@options.THREADS
def review(**arguments: Any) -> Work:
    """Grade a player's decisions in a log, most costly first."""
    return first_step(api.review)(**arguments)


@golf.report_command("stats hands.jsonl", "stats hands.jsonl --plot scores.png")
@options.LOG_TO_READ
@options.PLOT
def stats(**arguments: Any) -> Work:
    """Show each player's mean score, share of wins and habits.

    FILE is a log of hands, in the same format as for check.
    """
    return first_step(api.stats)(**arguments)


@golf.report_command("play", "play --players 4 --against threshold --coach tell")
@options.PLAY
@_goal_option("match")
def play(**arguments: Any) -> Work:
    """Play a match against the computer, with a coach.

    At the prompt, type a move or its first letters, or hint, help or quit.
    """
    return golf.prepare_play(**arguments)


@golf.report_command(
    "export lookahead -o lookahead.json",
    "export chart --players 8 --peek 1 -o chart.json",
    document=True,
)
@options.EXPORT
def export(**arguments: Any) -> Work:
    """Export a strategy as a JSON table that another program can play."""
    return first_step(api.export)(**arguments)


add_check_audit_and_bot(golf, strongest="winner")
golf.add_rules_and_strategies("rules --peek 3 -o club.toml")
