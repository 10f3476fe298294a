"""The commands that read hands in the format of a log. Their flags are the same in every game."""

from importlib import import_module
from typing import Any

from cardodds.runs.work import first_step

from . import options
from .game import GameGroup


def add_check_audit_and_bot(game: GameGroup, strongest: str) -> None:
    """Add these three commands to a game. `strongest` is the strategy for the example of `bot`."""

    @game.report_command("check hands.jsonl", "check - --rules club.toml -o faults.csv")
    @options.LOG_TO_READ
    def check(**arguments: Any) -> Any:
        """Check that every hand in a log follows the rules.

        FILE has one line of JSON for each hand, written by cardodds or by another program. Use -
        for standard input. The exit code is 1 if any hand has a fault.
        """
        return first_step(game.api.check)(**arguments)

    @game.report_command("audit hands.jsonl")
    @options.LOG_TO_READ
    def audit(**arguments: Any) -> Any:
        """Test a log for unfair shuffles and for players who see hidden cards.

        FILE has the same format as for check. The exit code is 1 if any result is suspicious.
        """
        return first_step(game.api.audit)(**arguments)

    @game.plain_command(f"bot {strongest} --players 4 < requests.jsonl")
    @options.BOT
    def bot(**arguments: Any) -> None:
        """Serve a strategy's moves to another program.

        Each line of standard input is a hand so far, as JSON in the format of a log. Each line of
        standard output is a JSON reply with the next move.
        """
        from ..serving import serve

        serve(import_module(f"cardodds.{game.name}.commands.bot").bot, **arguments)
