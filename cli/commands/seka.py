"""The flags and help of `cardodds seka`. Each function's docstring is its command's help."""

from typing import Any

import click

from cardodds import seka as api
from cardodds.runs.work import Work, first_step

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
LINEUP = options.lineup("odds")
SHOWDOWN_METHOD = options.combined(
    choice_option(
        "--method", "auto exact sample", "auto is exact if that is quick, else samples.", "auto"
    ),
    option("--samples", "COUNT", "Number of deals, when sampling.", "1M"),
)
BETTING_METHOD = choice_option(
    "--method",
    "sample exact",
    "exact enumerates every line of betting instead of playing hands; two players only.",
    "sample",
)
NOTEBOOK_COLUMNS = list_option(
    "--columns",
    "FIELD=NAME,...",
    "A notebook's columns, by heading or number: cards=Mine,history=3.",
)
STACK = list_option(
    "--stack",
    "CHIPS",
    "Stack size: one for all, such as 500, or one each, such as 500,120,60.",
    "unlimited",
    separator=", ",  # a bare comma could be read as a thousands separator
)
FIXED_SEED = option("--seed", "N", "Random seed, where the result is sampled.", "0")
SIZES = list_option("--sizes", "SIZES", "Bet sizes to consider, such as min,40,max.", "any")
DECISION = options.combined(
    list_option(
        "--history",
        "MOVES",
        'All the moves so far, in order, such as "blind call raise=20" or "Dima bet, I call".',
        separator=" ",
    ),
    options.TABLE_SIZE,
    option(
        "--against",
        "STRATEGY",
        "An opponent's strategy; repeat for each other seat. The last fills the rest.",
        "expert",
        multiple=True,
    ),
    STACK,
    SIZES,
    option("--samples", "COUNT", "Number of deals, where a value cannot be exact."),
    options.SEED,
    options.THREADS,
)


@seka.report_command("score Ah Kh 7d", "score --file hands.csv -o scores.csv")
@click.argument("cards", nargs=-1)
@options.HAND_FILE
def score(**arguments: Any) -> Work:
    """Score three cards, or every hand in a file."""
    return first_step(api.score)(**arguments)


@seka.report_command("odds", "odds --players 4 --rules svara")
@choice_option("--by", "points kind", "Show a row for each holding, or each kind.", "points")
@option("--players", "N|2-6|2-max", "Show how often each is the best hand among N players.")
@SHOWDOWN_METHOD
@options.RUN
@options.PLOT
def odds(**arguments: Any) -> Work:
    """Show the odds of being dealt each holding, best first.

    A holding is what three cards are worth, such as two-suited 21.
    """
    return first_step(api.odds)(**arguments)


@seka.report_command(
    "equity AhKh7d QsQdJs",
    "equity AhKh7d 21+ --players 6 --dead 6c",
    "equity AhKhxx --pot 60 --to-call 20",
)
@click.argument("hands", nargs=-1, metavar="HAND...")
@option("--players", "N|2-6|2-max", "Number of players; random hands fill the other seats.")
@list_option("--dead", "CARDS", "Cards that you know are out of play.")
@SHOWDOWN_METHOD
@flag("--fractions", "Print exact results as fractions.")
@option("--pot", "CHIPS", "The pot before a call. With --to-call, shows the value of calling.")
@option("--to-call", "CHIPS", "What the call costs player 1.")
@flag("--all", "Show the equity of every distinct hand; any HAND is then an opponent.")
@choice_option("--by", "hand holding", "With --all, show a row for each hand or holding.", "hand")
@options.HAND_FILE
@options.RUN
@options.DEVICE
@options.PLOT
def equity(**arguments: Any) -> Work:
    """Calculate each player's chance of winning a showdown.

    A HAND is three cards (AhKh7d), with xx for an unknown one (AhKhxx); the word random; or a
    range. A range lists points and kinds, each with an optional weight: 21+ or trips,22 or
    21+,15-20:0.5. After range= it may also list hands and patterns: range=As9s9d,Axxxxx:0.5,27+.
    """
    return first_step(api.equity)(**arguments)


@seka.report_command(
    "simulate -s odds -s caller --players 4 --seed 1",
    "simulate --players 6 --by table --rake-percent 5",
    "simulate --players 6 --stack 500 --length 100 --rebuys 2",
)
@LINEUP
@options.HANDS
@STACK
@option("--sessions", "COUNT", "Play this many sessions, in which stacks carry over between hands.")
@option("--length", "HANDS", "Maximum number of hands in a session.", "100")
@option("--rebuys", "COUNT", "Times that a bust player in a session buys their stack again.", "0")
@choice_option(
    "--by",
    "player hand table net",
    "Show results by player, by holding, for the whole table, or by a session's net winnings.",
    "player",
)
@BETTING_METHOD
@options.LOG
@options.RUN
@options.DEVICE
@options.PLOT
def simulate(**arguments: Any) -> Work:
    """Simulate hands or sessions with betting, and show each player's winnings."""
    return first_step(api.simulate)(**arguments)


@seka.report_command(
    "compare odds threshold aggressive", "compare odds threshold --field caller --players 6"
)
@options.COMPARISON
@STACK
@BETTING_METHOD
@options.RUN
@options.DEVICE
@options.PLOT
def compare(**arguments: Any) -> Work:
    """Compare strategies, playing the same deals from every seat.

    "Hands to lead" is how many hands of ordinary play it takes until the better strategy is
    ahead 95% of the time.
    """
    return first_step(api.compare)(**arguments)


@seka.report_command("deal -s aggressive --players 4 --seed 1 --hand 7")
@LINEUP
@STACK
@options.SEED
@options.HAND_NUMBER
def deal(**arguments: Any) -> Work:
    """Show one hand of a simulation, move by move."""
    return first_step(api.deal)(**arguments)


@seka.report_command(
    "advise unseen",
    'advise AhKh7d --history "blind blind raise=32"',
    'advise 9h8h7d --players 6 --history "bet call fold" --against odds --stack 500',
    "advise --replay --pot 200 --tied 2 --joined 1 --players 6",
)
@click.argument("cards", nargs=-1)
@DECISION
@flag("--replay", "Advise on whether to join the replay of a tied pot.")
@option("--pot", "CHIPS", "With --replay, the tied pot before any buy-ins.")
@option("--tied", "N", "With --replay, how many players tied.", "2")
@option("--joined", "N", "With --replay, how many players have joined so far.", "0")
@option("--seat", "K", "With --replay, your seat.", "the one after theirs")
def advise(**arguments: Any) -> Work:
    """Rank your legal moves by their expected value in chips.

    CARDS are those of the player whose turn it is: three cards, their points, or the word unseen
    if you have not looked yet.
    """
    return first_step(api.advise)(**arguments)


@seka.report_command(
    "solve --max-bet 40 --rounds 2",
    "solve --players 6 --save six.json",
    "solve --against caller --against odds --stack 500 --plot chart.pdf",
)
@option("--players", "N", "Number of players, from 2 to 6.", "2")
@SIZES
@option(
    "--exploitability",
    "CHIPS",
    "With two players, stop once a best response gains no more than this per hand.",
    "0.01, or a fiftieth of the ante in a large game",
)
@option(
    "--iterations",
    "N",
    "Number of solver iterations. If sampled, each takes longer than the last, so try 20 first.",
    "a fixed amount of work, if sampled",
)
@STACK
@option(
    "--against",
    "STRATEGY",
    "An opponent to exploit; repeat for each, from your left. The last fills the rest.",
    multiple=True,
)
@option(
    "--trust",
    "P",
    "The probability that the opponents play as named, rather than as the solver would.",
    "0.8",
)
@choice_option(
    "--by",
    "game seat hand",
    "Show the game's value and cheat sheet, or the first moves of each seat or each holding.",
    "game",
)
@flag("--fresh", "Solve the game even if a solution for it comes with cardodds.")
@option("--save", "FILE.json", "Save the strategy, to play it later with -s.")
@option("--efg", "FILE", "Export the game tree in Gambit's format.")
@option("--checkpoint", "FILE", "Save progress to this file, and resume from it.")
@FIXED_SEED
@options.THREADS
@options.PLOT
def solve(**arguments: Any) -> Work:
    """Find an equilibrium, or the best strategy against given opponents.

    It prints a cheat sheet to play by, and what following the sheet costs. --plot draws the sheet
    on one page.

    For a preset, at any stakes in proportion and a rake of up to 10%, the answer is expert's
    solution, which comes with cardodds. A new one is solved with --fresh, a list of --sizes,
    --exploitability, --iterations, --stack, --against, --efg, --checkpoint or --seed.
    """
    return first_step(api.solve)(**arguments)


@seka.report_command(
    "exploit threshold", "exploit aggressive:bluff=0.1 --sizes min", "exploit odds --players 6"
)
@options.STRATEGY
@options.TABLE_SIZE
@SIZES
@STACK
@option("--samples", "COUNT", "Number of samples, with three players or more.", "1M")
@FIXED_SEED
@options.THREADS
def exploit(**arguments: Any) -> Work:
    """Measure how much a best response wins against a strategy."""
    return first_step(api.exploit)(**arguments)


@seka.report_command(
    "review hands.jsonl --player 1 --against odds",
    "review night.xlsx --columns cards=Mine,history=Story",
    'review AhKh7d --history "Dima bet, I call, Kolya fold, Dima open, I call"',
)
@click.argument("source", nargs=-1, required=True, type=options.FILE, metavar="FILE|CARDS")
@NOTEBOOK_COLUMNS
@options.ENCODING
@options.REVIEWED
@DECISION
def review(source: tuple[str, ...], **arguments: Any) -> Work:
    """Grade a player's decisions, most costly first.

    FILE is a log of hands, or a notebook: a CSV or .xlsx file with your seat, your cards and the
    moves of each hand, in English, Russian or Ukrainian. To review a single hand, give your CARDS
    and its --history instead.
    """
    return first_step(api.review)(" ".join(source), **arguments)


@seka.report_command("stats hands.jsonl", "stats night.csv --rules russian --plot nets.png")
@options.LOG_TO_READ
@option("--player", "NAME", "Who wrote the notebook, if it does not say I.")
@option("--players", "N", "Number of players, where a notebook's row does not show it.")
@STACK
@NOTEBOOK_COLUMNS
@options.PLOT
def stats(**arguments: Any) -> Work:
    """Show each player's results and habits, and the strategy most like them.

    FILE is a log of hands, or a notebook that names its players. Cards that were not shown may be
    left out. The model column is ready for -s and --against.
    """
    return first_step(api.stats)(**arguments)


@seka.report_command(
    "play --players 6 --stack 500", "play --against odds --coach tell --log night.jsonl"
)
@options.PLAY
@STACK
@SIZES
def play(**arguments: Any) -> Work:
    """Play against the computer, with a coach.

    At the prompt, type a move or its first letters, or hint, help or quit.
    """
    return seka.prepare_play(**arguments)


@seka.report_command(
    "export odds --players 6 -o odds.json", "export equilibrium -o equilibrium.json", document=True
)
@options.EXPORT
@option("--trim", "P", "Drop a solved strategy's lines with a probability below P, such as 3e-5.")
def export(**arguments: Any) -> Work:
    """Export a strategy as a JSON table that another program can play."""
    return first_step(api.export)(**arguments)


add_check_audit_and_bot(seka, strongest="expert")
seka.add_rules_and_strategies("rules --rules svara --max-bet 50 -o club.toml")
