"""The formats of a page for people, and the escaping that keeps users' text from being markup."""

import re
from typing import Literal

Markup = Literal["table", "markdown", "html"]  # as --format names them; "table" is plain text

TEXT_WIDTH = 100  # the most characters in a line of prose

# An underscore inside a word, as in max_bet, is not markup.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[#+-]")


def escape_markdown(text: str) -> str:
    """Return the text on one line, with a backslash before anything that would be markup."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.splitlines()))
