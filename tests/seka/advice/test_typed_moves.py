"""`play`'s prompt takes the words of a history, and the first letters of a move."""

import pytest

from cardodds import InputError, seka
from cardodds.seka.advice.typed_moves import read_typed_move

START = seka.State.deal(1)
FACING_20 = START.after(("bet", 20))
ROUND_2 = FACING_20.after("call")
SHORT = seka.State.deal(1, stacks=(500, 15)).after(("bet", 20))
RUSSIAN = seka.State.deal(1, rules="russian").after("bet").after("call")


@pytest.mark.parametrize(
    ("state", "move", "texts"),
    [
        (START, "blind", ["b", "bl", "втёмную", "в темную", "наосліп", "blind 5", "вт"]),
        (START, "look", ["l", "look", "смотрю"]),
        (START, ("bet", 20), ["20", "b20", "b 20", "bet=20", "ставлю 20", "ста 20"]),
        (FACING_20, "fold", ["f", "pass", "пас", "я пас.", "спасувала"]),
        (FACING_20, "call", ["c", "call 20", "called", "колл", "ко", "зрівняв"]),
        (FACING_20, ("raise", 40), ["r", "40", "r40", "rai to 40", "поднял до 40", "raise by 20"]),
        (FACING_20, ("raise", 100), ["max", "rmax", "r max", "raise = max", "рейз макс"]),
        (ROUND_2, ("open", 20), ["o", "open at 20", "вскрываюсь"]),
        (SHORT, "all-in", ["a", "all", "all-", "all in", "allin", "ва-банк"]),
        (RUSSIAN, "show", ["s", "вскрылся", "розкриваюсь", "вскр"]),
    ],
)
def test_typed_moves(state, move, texts):
    assert [read_typed_move(text, state) for text in texts] == [move] * len(texts)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("call 10", "It costs 20"),
        ("fold 10", "takes no amount"),
        ("raise 30", "You can raise to 40"),
        ("п", "could be fold or call or raise"),
        ("чек", "Nobody may check"),
        ("open", "not a move that you can make now"),
        ("call fold", "not a move"),
        ("don't fold", "not a move"),
    ],
)
def test_what_is_not_one_legal_move_is_asked_again(text, why):
    with pytest.raises(InputError, match=why):
        read_typed_move(text, FACING_20)
