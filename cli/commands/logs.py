"""The commands that read hands as a log writes them, whose flags are the same in every game."""

from importlib import import_module
from typing import Any

from . import options
from .game import GameGroup


def add_check_audit_and_bot(game: GameGroup, strongest: str) -> None:
    @game.does("check hands.jsonl", "check - --rules club.toml -o faults.csv")
    @options.LOG_TO_READ
    def check(**arguments: Any) -> Any:
        """Referee a log of hands, ours or another program's.

        FILE has a line of JSON for each hand; - is standard input. Exits with 1 if a hand breaks the rules.
        """
        return game.api.check.prepare(**arguments)

    @game.does("audit hands.jsonl")
    @options.LOG_TO_READ
    def audit(**arguments: Any) -> Any:
        """Test a log for an unfair shuffle, and for players who see hidden cards.

        FILE is a log as check reads it. Exits with 1 if any row is suspicious.
        """
        return game.api.audit.prepare(**arguments)

    @game.talks(f"bot {strongest} --players 4 < requests.jsonl")
    @options.BOT
    def bot(**arguments: Any) -> None:
        """Serve a strategy's moves to a program in any language.

        Each line of standard input is a hand so far, as a log writes it.
        Each reply is a line of JSON with the next move.
        """
        from ..serving import serve

        serve(import_module(f"cardodds.{game.name}.commands.bot").bot, **arguments)
