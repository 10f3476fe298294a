"""The dialogue of `play`, on standard input and output."""

import shutil
import sys
import textwrap

from cardodds.game.play import Console
from cardodds.render.markup import TEXT_WIDTH


def console() -> Console:
    """Return a console that wraps its text to the terminal, and reads lines from the keyboard."""
    screen = sys.stdout  # kept because `sys.stdout` is redirected while a user's strategy runs

    def say(text: str, end: str = "\n") -> None:
        columns = shutil.get_terminal_size((TEXT_WIDTH, 0)).columns
        indent = " " * (len(text) - len(text.lstrip()))
        wrapped = textwrap.fill(text, min(columns, TEXT_WIDTH), subsequent_indent=indent)
        printable = wrapped.encode(screen.encoding, "replace").decode(screen.encoding)
        print(printable, end=end, file=screen, flush=True)

    def ask(prompt: str) -> str:
        say(prompt, end=" ")
        line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace")
        if not (sys.stdin.isatty() and line):  # a terminal has already echoed the line
            say(line.strip())
        if not line:
            raise EOFError
        return line

    return Console(say, ask)
