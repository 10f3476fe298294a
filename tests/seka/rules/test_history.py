"""A history reads as its clean form in any spelling, and what could be read two ways is refused."""

import random
from collections import Counter

import pytest

from cardodds import InputError, seka
from cardodds.seka.rules import words
from cardodds.seka.rules.hand import NOBODY
from cardodds.seka.rules.history import first_position, read_history
from cardodds.seka.rules.moves import LOOK, MOVE_NAMES, OPEN, SHOW, SIZED_MOVES
from cardodds.seka.rules.names import SeatNames
from cardodds.seka.rules.state import position_of

NAMES = ["Dima", "Коля", "Оксана", "Beth", "Анна-Мария", "P6"]


def read(text, players=2, rules="classic", writer=NOBODY, stacks=None):
    start = first_position(seka.Rules.load(rules), players, stacks)
    return read_history(text, start, SeatNames(players, writer=writer))


def test_no_word_has_two_meanings():
    pairs = {(word, meaning) for meaning in words._TABLE for word in words.spellings(meaning)}
    assert [word for word, count in Counter(word for word, _ in pairs).items() if count > 1] == []
    assert all(word and word == words.word_key(word) for word in words.MEANINGS)


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("bet 20, call 20, pass", "bet=20 call fold"),
        ("Bet. Called. Raised to 50!", "bet=10 call raise=50"),
        ("ставка 20, колл, поднял до 50, пас, уравняла", "bet=20 call raise=50 fold call"),
        ("втёмную, в темную, колл, вскрылся", "blind blind call open=16"),
        ("поставила 10 -> зрівняв -> підняла на 15", "bet=10 call raise=25"),
        ("bet10 raise +20 raise MAX", "bet=10 raise=30 raise=100"),
        ("Dima blind, I call, Kolya fold", "blind call fold"),
        ("dima bet 5 blind i call 10 kolya folds", "blind call fold"),
        ("Дима посмотрел, поставил 20 грн, колл, Коля-пас", "bet=20 call fold"),
        ("Dima bets, Kolya and I call", "bet=10 call call"),
        ("Max bet, A raise max, Дядя Вася: пас, Max call", "bet=10 raise=100 fold call"),
        ("Дима поставил, Коля, я и Дима уравняли", "bet=10 call call call"),
        ("1: bet, he calls, 3: fold", "bet=10 call fold"),
    ],
)
def test_spellings(written, clean):
    assert read(written, players=3).history_text == clean


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("show won", "show=3"),
        ("show lost", "show=1"),
        ("show 10, lost", "show=1"),
        ("вскрылся и выиграл, вскрылась, проиграла", "show=3 show=2"),
        ("Dima show, Kolya lost", "show=3"),
        ("Dima shows AsQsJs and wins", "show=3"),
        ("Дима вскрылся, выиграл Коля", "show=1"),
        ("Дима вскрыл Колю и выиграл", "show=3"),
        ("Дима вскрылся с Колей, выиграл Коля, я и Коля уравняли", "show=1 call call"),
        ("Дима колл, я вскрыл Диму, выиграл я, Коля вскрылся со мной", "call show=1 show"),
        ("Dima shows with Kolya and loses", "show=1"),
        ("Dima shows with ace of spades, ten of spades, 7 of hearts and wins", "show=3"),
        (
            "fold show, свара, пас, мне пришло Тп Кп Дп",
            "fold show tie=2,3 decline deal=тп,кп,дп",
        ),
    ],
)
def test_shows(written, clean):
    is_cyrillic = "Дима" in written
    start = "Дима bet, I call, Коля call, " if is_cyrillic else "Dima bet, I call, Kolya call, "
    assert read(start + written, 3, "russian").history_text == f"bet=10 call call {clean}"


@pytest.mark.parametrize(
    ("written", "why"),
    [
        ("Dima bet, Kolya call, Dima call", r"'Dima call', is out of turn: .* seat 3 is to move"),
        ("I bet, Dima call", "out of turn: .* you are in seat 2"),
        ("Dima bet, I call, Kolya call, Vasya call", r"seat 1 \(Dima\) is to move"),
        ("bet 10, call 20", "it costs 10"),
        ("blind 10", "it costs 5"),
        ("bet fold 10", "is not legal"),
        ("bet cal raise", "a name or a mistyped call"),
        ("bet quickly raise", "a name or a mistyped move"),
        ("Blnd fold", "a name or a mistyped blind"),
        ("Check bet call", "nobody may check"),
        ("Dima bet, all call", "'all' in the history is unclear"),
        ("Dima bet, I call, all fold", r"may or may not include seat 1 \(Dima\)"),
        ("Dima bet, I call, Kolya call, все пас", "nobody is still to answer"),
        ("Dima bet, I fold, Kolya fold, all fold", "after the hand has ended"),
        ("Дима ставка, я не пас", "'не' in the history is unclear"),
        ("Dima bet I raise Max call", "an amount or a player"),
        ("Dima Kolya fold", "has no move; after a name of two words"),
        ("Дима добавил 10", "has no move; write a word such as"),
        ("Dima bet, cal, Kolya and Dima fold", "'cal' in the history is not a move"),
        ("Dima bet, Cal, Kolya fold", "'Cal' in the history is not a move"),
        ("Dima 20, I call", "an amount or points"),
        ("bet call call вскрылся 30", "an amount or points"),
        ("bet raise 40?", r"cannot read '\?'"),
        ("bet call call open call call won", "about you or about seat 3"),
        ("Dima bet, I fold, Kolya fold, I won", "does not fit the moves"),
        ("Dima bet, I fold, Kolya fold, Dima won 300", "a net of 20"),
        ("Dima bet, I call, Dima lost, Kolya call", "after the hand has ended"),
    ],
)
def test_what_is_unclear_is_refused(written, why):
    with pytest.raises(InputError, match=why):
        read(written, players=3, writer=1)


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("Dima bet, all fold", "bet=10 fold fold fold"),
        ("все пас", "fold fold fold"),
        ("Дима втемную, остальные спасовали", "blind fold fold fold"),
        ("Dima bet, I raise and everyone else folds, won", "bet=10 raise=20 fold fold fold"),
        ("Dima bet, I call, the rest fold, Dima open", "bet=10 call fold fold open=10"),
        ("fold, I bet, Kolya call, усі пас", "fold bet=10 call fold"),
        ("bet call call call open, all fold", "bet=10 call call call open=10 fold fold fold"),
        ("Dima bet, call, call, raise, all fold, I call", "bet=10 call call raise=20 fold call"),
    ],
)
def test_all_fold_is_those_who_are_still_to_answer(written, clean):
    assert read(written, players=4, writer=1).history_text == clean


def test_a_show_is_only_with_the_previous_player():
    start = "Дима ставка, Иван колл, Олег колл, Дима вскрылся с "
    assert read(start + "Олегом и выиграл", 3, "russian").history_text.endswith("show=3")
    with pytest.raises(InputError, match=r"compared only with seat 3 \(Олег\)"):
        read(start + "Иваном и выиграл", 3, "russian")
    with pytest.raises(InputError, match="which seat 'Васей' is in"):
        read(start + "Васей и выиграл", 3, "russian")


def test_all_fold_declines_a_replay():
    history = read("bet call fold fold show tie, все пас", 4, "russian")
    assert history.history_text == "bet=10 call fold fold show tie=1,2 decline decline"


def test_a_winner_who_is_all_in_settles_no_side_pot():
    text = "bet=50 all-in call open call, "
    assert read(text + "2: won", 3, stacks=(500, 25, 500)).net(0) is None
    settled = read(text + "1: won", 3, stacks=(500, 25, 500))
    assert [settled.net(seat) for seat in range(3)] == [135, -25, -110]
    assert read(settled.history_text, 3, stacks=(500, 25, 500)).net(0) == 135


def test_a_declined_name_must_fit_one_player():
    assert read("Олег ставка, Коля пас, у Олега 21").shown == {(0, 0): "21"}
    with pytest.raises(InputError, match="which seat"):
        read("Александр ставка, Александра пас, у Александра 21")


def random_hand(generator, rules, players, number):
    """Return the steps of a random legal deal, without its looks."""
    stacks = generator.choice([None, [generator.randint(15, 200) for _ in range(players)]])
    state = seka.State.deal(1, number, players=players, stacks=stacks, rules=rules)
    while not state.is_over:
        move = generator.choice([*state.legal, state.legal[-1]])
        amounts = state.amounts(move)
        state = state.after((move, generator.choice(amounts[:9])) if amounts else move)
    return [step for step in position_of(state).steps if step.move != LOOK], stacks


def random_spelling(generator, step, name):
    def any_word(meaning):
        return generator.choice(list(words.spellings(meaning)))

    asks = step.move in (OPEN, SHOW) and generator.random() < 0.5
    parts = [name + generator.choice(["", ":", " -"])] if name else []
    parts.append(any_word(words.ASK_TO_SEE if asks else MOVE_NAMES[step.move]))
    if step.move in SIZED_MOVES:
        parts += [any_word(words.TO) if asks else generator.choice(["", "=", "до"]), str(step.bet)]
    elif step.paid > 9 and generator.random() < 0.3:
        parts += [str(step.paid), any_word(words.CHIPS)]
    if step.loser != NOBODY:
        parts.append(any_word(words.LOST if step.loser == step.seat else words.WON))
    return generator.choice([str, str.upper, str.capitalize])(" ".join(parts))


@pytest.mark.parametrize("preset", ["classic", "bulgarian", "russian"])
def test_legal_hands_in_random_spellings_read_as_they_were_played(preset):
    generator = random.Random(preset)
    rules = seka.Rules.load(preset, ties="split")
    for number in range(1, 151):
        players = generator.randint(2, 6)
        steps, stacks = random_hand(generator, rules, players, number)
        names = generator.sample([*NAMES, "я"], players) if number % 3 else [""] * players
        separator = generator.choice([" ", ", ", "; ", ". ", "\n", " / "] if names[0] else ",;\n")
        text = separator.join(random_spelling(generator, step, names[step.seat]) for step in steps)
        history = read(text, players, rules, stacks=stacks)
        assert [step for step in history.line[-1].steps if step.move != LOOK] == steps, text
        assert read(history.history_text, players, rules, stacks=stacks).line[-1].steps == (
            history.line[-1].steps
        )
