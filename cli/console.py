"""The dialogue of `play`, on standard input and output."""

import shutil
import sys
import textwrap

from cardodds.game.play import Console
from cardodds.render.markup import TEXT_WIDTH


def console() -> Console:
    screen = sys.stdout  # which is diverted while a user's strategy runs

    def say(text: str, end: str = "\n") -> None:
        text = textwrap.fill(
            text, min(shutil.get_terminal_size((TEXT_WIDTH, 0)).columns, TEXT_WIDTH)
        )
        print(
            text.encode(screen.encoding, "replace").decode(screen.encoding),
            end=end,
            file=screen,
            flush=True,
        )

    def ask(prompt: str) -> str:
        say(prompt, end=" ")
        line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace")
        if not (sys.stdin.isatty() and line):  # a terminal has shown what was typed
            say(line.strip())
        if not line:
            raise EOFError
        return line

    return Console(say, ask)
