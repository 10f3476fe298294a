"""Driving `play` through its console."""

import random
import re

from cardodds.game.play import Console


def played(play, answer, **options):
    """Return the report and the screen. `answer` is called with each prompt, or lists lines."""
    screen, lines = [], None if callable(answer) else iter(answer)

    def ask(prompt):
        screen.append(prompt)
        if (typed := answer(prompt) if lines is None else next(lines, None)) is None:
            raise EOFError
        return typed

    return play(Console(screen.append, ask), threads=1, **options).run(), screen


def at_random(seed):
    """It picks one of the moves in the prompt, seldom a fold, and is always sure."""
    dice = random.Random(seed)

    def answer(prompt):
        offers = [each.split() for each in prompt.rstrip("?").split(", ")]
        word, *rest = dice.choice(
            [each for each in offers if each != ["fold"] or dice.random() < 0.2]
        )
        return (
            "y"
            if "sure" in prompt
            else " ".join([word, *(dice.choice(re.split("[/-]", x)) for x in rest if "(" not in x)])
        )

    return answer
