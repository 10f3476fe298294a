"""`cardodds seka`."""

from typing import Any

import click

from cardodds import seka as api
from cardodds.runs.work import Work

from . import options
from .game import GameGroup
from .logs import add_check_audit_and_bot
from .options import choice_option, flag, list_option, option

seka = GameGroup(
    api.Rules,
    "Seka, a three-card betting game with 33 cards.",
    "seka equity AhKh7d --players 2-6",
    "seka simulate -s odds -s caller --players 4",
)
LINE_UP = options.line_up("odds")
METHOD = options.combined(
    choice_option(
        "--method",
        "auto",
        "exact",
        "sample",
        help="auto is exact when that is quick.  [default: auto]",
    ),
    option("--samples", metavar="COUNT", help="Deals to sample, if it samples.  [default: 1M]"),
)
EXACT = choice_option(
    "--method",
    "sample",
    "exact",
    help="exact plays no hands, and is for two players.  [default: sample]",
)
STACK = list_option(
    "--stack",
    metavar="CHIPS",
    help="What each brings, as in 500 or 500,120,60.  [default: endless]",
    joint=", ",  # a bare comma could be read as a separator of thousands
)
FIXED_SEED = option(
    "--seed", metavar="N", help="Of the sampling, with three players or more.  [default: 0]"
)
SIZES = list_option(
    "--sizes",
    metavar="SIZES",
    help="Bet sizes to consider, as in min,40,max.  [default: any]",
)

DECISION = options.combined(
    list_option(
        "--history",
        metavar="MOVES",
        help='Everyone\'s moves in turn, as in "blind call raise=20".',
        joint=" ",
    ),
    options.TABLE_SIZE,
    option(
        "--against",
        metavar="STRATEGY",
        multiple=True,
        help="Once for each other seat; the last fills the rest.  [default: expert]",
    ),
    STACK,
    SIZES,
    option("--samples", metavar="COUNT", help="Deals to sample, where it cannot be exact."),
    options.SEED,
    options.THREADS,
)


@seka.does("score Ah Kh 7d", "score --file hands.csv -o scores.csv")
@click.argument("cards", nargs=-1)
@options.HAND_FILE
def score(**arguments: Any) -> Work:
    """Score three cards, or every hand in a file."""
    return api.score.prepare(**arguments)


@seka.does("odds", "odds --players 4 --rules svara")
@choice_option("--by", "points", "kind", help="What to give the odds of.  [default: points]")
@option(
    "--players", metavar="N|2-6|2-max", help="Give the odds of being the best hand at such a table."
)
@METHOD
@options.RUN
@options.PLOT
def odds(**arguments: Any) -> Work:
    """Odds of each holding, best first."""
    return api.odds.prepare(**arguments)


@seka.does(
    "equity AhKh7d QsQdJs",
    "equity AhKh7d 21+ --players 6 --dead 6c",
    "equity AhKhxx --pot 60 --to-call 20",
)
@click.argument("hands", nargs=-1, metavar="HAND...")
@option("--players", metavar="N|2-6|2-max", help="Fill the table with random hands.")
@list_option("--dead", metavar="CARDS", help="Cards known to be out of play.")
@METHOD
@flag("--fractions", "Print exact results as fractions.")
@option("--pot", metavar="CHIPS", help="The pot before a call; with --to-call, values that call.")
@option("--to-call", metavar="CHIPS", help="What the call costs player 1.")
@flag("--all", "Chart every distinct hand; any HAND is then an opponent.")
@choice_option(
    "--by", "hand", "holding", help="With --all: a row for each hand or holding.  [default: hand]"
)
@options.HAND_FILE
@options.RUN
@options.DEVICE
@options.PLOT
def equity(**arguments: Any) -> Work:
    """Each player's chances at a showdown.

    A HAND is three cards (AhKh7d), with xx for an unknown one (AhKhxx); or random; or a range. A range
    lists points and kinds, each with an optional weight: 21+ or trips,22 or 21+,15-20:0.5. After range=
    it may also list hands and patterns: range=As9s9d,Axxxxx:0.5,27+.
    """
    return api.equity.prepare(**arguments)


@seka.does(
    "simulate -s odds -s caller --players 4 --seed 1",
    "simulate --players 6 --by table --rake-percent 5",
    "simulate --players 6 --stack 500 --length 100",
)
@LINE_UP
@options.HANDS
@STACK
@option(
    "--sessions", metavar="COUNT", help="Play whole evenings instead, with the stacks carried on."
)
@option("--length", metavar="HANDS", help="The most hands in a session.  [default: 100]")
@choice_option(
    "--by",
    "player",
    "hand",
    "table",
    "net",
    help="Results by player, holding, the table, or an evening's net.",
)
@EXACT
@options.LOG
@options.RUN
@options.DEVICE
@options.PLOT
def simulate(**arguments: Any) -> Work:
    """Chips won a hand or an evening, with full betting."""
    return api.simulate.prepare(**arguments)


@seka.does("compare odds threshold aggressive", "compare odds threshold --field caller --players 6")
@options.CONTEST
@STACK
@EXACT
@options.RUN
@options.DEVICE
@options.PLOT
def compare(**arguments: Any) -> Work:
    """Which strategy is better, on the same deals from every seat."""
    return api.compare.prepare(**arguments)


@seka.does("deal -s aggressive --players 4 --seed 1 --hand 7")
@LINE_UP
@STACK
@options.SEED
@options.HAND_NUMBER
def deal(**arguments: Any) -> Work:
    """Tell one hand of a simulation, move by move."""
    return api.deal.prepare(**arguments)


@seka.does(
    "advise unseen",
    'advise AhKh7d --history "blind blind raise=32"',
    'advise 9h8h7d --players 6 --history "bet call fold" --against odds --stack 500',
    "advise --replay --pot 200 --tied 2 --joined 1 --players 6",
)
@click.argument("cards", nargs=-1)
@DECISION
@flag("--replay", "A tie is being replayed: value joining it.")
@option("--pot", metavar="CHIPS", help="With --replay: the pot that was tied, before any buy-ins.")
@option("--tied", metavar="N", help="With --replay: how many players tied.  [default: 2]")
@option("--joined", metavar="N", help="With --replay: how many have joined so far.  [default: 0]")
@option("--seat", metavar="K", help="With --replay: your seat.  [default: the one after theirs]")
def advise(**arguments: Any) -> Work:
    """Value every legal move of the seat whose turn it is. CARDS may be points, or 'unseen' before looking."""
    return api.advise.prepare(**arguments)


@seka.does(
    "solve --max-bet 40 --rounds 2",
    "solve --players 6 --save six.json",
    "solve --against caller --against odds --stack 500 --plot chart.pdf",
)
@option("--players", metavar="N", help="The size of the table, from 2 to 6.  [default: 2]")
@SIZES
@option(
    "--exploitability",
    metavar="CHIPS",
    help="Heads-up, stop when a best response gains this.  [default: 0.01, or a fiftieth of the ante in a large game]",
)
@option(
    "--iterations",
    metavar="N",
    help="The effort.  [default: a fixed amount of work, where it is sampled]",
)
@STACK
@option(
    "--against",
    metavar="STRATEGY",
    multiple=True,
    help="Each opponent from your left; the last fills the table.",
)
@option(
    "--trust",
    metavar="P",
    help="How often they play as named, and not as the solver would.  [default: 0.8]",
)
@choice_option(
    "--by",
    "game",
    "seat",
    "hand",
    help="The game's value, each seat's, or the first moves of each holding.",
)
@option("--save", metavar="FILE.json", help="Save the strategy, to play it with -s.")
@option("--efg", metavar="FILE", help="Export the game in Gambit's format.")
@option(
    "--checkpoint",
    metavar="FILE",
    help="Save progress here, and resume from it.",
)
@FIXED_SEED
@options.THREADS
@options.PLOT
def solve(**arguments: Any) -> Work:
    """Find an equilibrium, or the best play against your opponents, and tell how to play it."""
    return api.solve.prepare(**arguments)


@seka.does(
    "exploit threshold", "exploit aggressive:bluff=0.1 --sizes min", "exploit odds --players 6"
)
@options.STRATEGY
@option("--players", metavar="N", help="The size of the table.  [default: 2]")
@SIZES
@STACK
@option(
    "--samples",
    metavar="COUNT",
    help="With three players or more, the effort of a sampled search.  [default: 1M]",
)
@FIXED_SEED
@options.THREADS
def exploit(**arguments: Any) -> Work:
    """What a perfect opponent wins from a strategy."""
    return api.exploit.prepare(**arguments)


add_check_audit_and_bot(seka, strongest="expert")


@seka.does(
    "review hands.jsonl --player 1 --against odds",
    'review AhKh7d --seat 2 --players 3 --history "bet call fold open call"',
)
@click.argument("source", nargs=-1, required=True, type=options.FILE, metavar="FILE|CARDS")
@options.ENCODING
@options.REVIEWED
@DECISION
def review(source: tuple[str, ...], **arguments: Any) -> Work:
    """What each of one player's decisions cost, the worst first.

    Give a log of hands; a notebook, which is a .csv with the headings seat, cards and history; or your cards with
    the --history of one hand.
    """
    return api.review.prepare(" ".join(source), **arguments)


@seka.does("play --players 6 --stack 500", "play --against odds --coach tell --log night.jsonl")
@options.PLAY
@STACK
@SIZES
def play(**arguments: Any) -> Work:
    """Play hands against strategies, with a coach.

    At the prompt, type a move or its first letters, or hint, help or quit.
    """
    return seka.play(**arguments)


@seka.does(
    "export odds --players 6 -o odds.json", "export equilibrium -o equilibrium.json", document=True
)
@options.EXPORT
@option(
    "--trim",
    metavar="P",
    help="Leave out the lines of a solved strategy that are rarer than P, such as 3e-5.",
)
def export(**arguments: Any) -> Work:
    """Write a strategy as a JSON table that another program can play."""
    return api.export.prepare(**arguments)


seka.lists_rules_and_strategies("rules --rules svara --max-bet 50 -o club.toml")
