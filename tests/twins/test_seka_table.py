"""The Seka twin's table rules, held to hands worked out without it."""

import random
import re

import pytest

from twins import seka
from twins.seka_pots import showdown_pots

BEST, GOOD, FAIR, POOR = "AhKhQh", "AsKs7d", "9c8c7h", "9d8sQc"  # 31, 21, 17 and 10 points
GOOD_TOO = "AdKd7s"
THREE, FOUR = f"{BEST} {GOOD} {FAIR}", f"{BEST} {GOOD} {FAIR} {POOR}"
CALLED, PAIRWISE, REPLAY = {"showdown": "called"}, {"showdown": "pairwise"}, {"ties": "replay"}
DOUBLING = {"first_blind": 1, "blind_growth": 2}
RAKE = {"rake_percent": 10}


def deal(dealt, moves, **rest):
    """Moves are "SEAT MOVE PAID [LOSER]", separated by commas. A seat that is out gets "-"."""
    keys = ("seat", "move", "paid", "loser")
    words = [
        [int(word) if word.isdigit() else word for word in move.split()]
        for move in moves.split(",")
        if move
    ]
    cards = [re.findall("..", hand) or None for hand in dealt.split()]
    return {"dealt": cards, "moves": [dict(zip(keys, move)) for move in words], **rest}


def hand(dealt, moves, net, rules=None, stacks=None, **rest):
    return seka.replay(
        deal(dealt, moves, net=net, **rest, **({"stacks": stacks} if stacks else {})), rules or {}
    )


def pots(played):
    return [(pot.chips, pot.open_to, pot.winners, pot.rake) for pot in played.pots]


def after(moves, rules=None, stacks=None, players=3):
    betting = seka.Betting(rules or {}, len(stacks) if stacks else players, stacks=stacks)
    for name, _, amount in (word.partition("=") for word in moves.split()):
        span = betting.legal()[name]
        betting.play(name, int(amount) if amount else span and span[0])
    return betting


@pytest.mark.parametrize(
    ("stacks", "rules", "moves", "net"),
    [
        (
            [25, 500, 500],
            {},
            "1 bet 10, 2 raise 20, 3 call 20, 1 all-in 5, 2 open 20, 3 call 20",
            [50, 0, -50],
        ),
        ([25, 60, 500], {}, "1 bet 10, 2 raise 50, 3 call 50, 1 all-in 5", [50, 10, -60]),
        ([7, 500, 500], RAKE, "2 bet 10, 3 call 10, 2 open 10, 3 call 10", [12, 12, -30]),
        (None, CALLED, "1 bet 10, 2 raise 20, 3 call 20, 1 call 20", [60, -30, -30]),
        (
            None,
            PAIRWISE,
            "1 bet 10, 2 call 10, 3 call 10, 1 call 10, 2 show 10 2, 3 show 10",
            [60, -30, -30],
        ),
        (None, CALLED | DOUBLING, "1 blind 10, 2 blind 20, 3 call 40, 1 call 40", [80, -30, -50]),
    ],
)
def test_known_hands(stacks, rules, moves, net):
    assert hand(THREE, moves, net, rules, stacks).winners == [1]


@pytest.mark.parametrize(
    ("rules", "paid"),
    [
        ({}, [5, 8, 12]),
        (DOUBLING, [10, 20, 40]),
        ({"first_blind": 0.51, "blind_growth": 1}, [6, 6, 6]),
        (
            {"ante": 50, "max_bet": None, "first_blind": 1.1, "blind_growth": 2.2},
            [55, 121, 267],
        ),  # Floats give 56.
    ],
)
def test_blinds_grow(rules, paid):
    betting = seka.Betting(rules, 3)
    assert [betting.play("blind") for _ in paid] == paid


def test_short_decks():
    decks = [{"lowest": "T", "joker": None}, {"lowest": "T"}, {"lowest": "9", "joker": "9c"}]
    assert [len(seka.deck(rules)) for rules in decks] == [20, 21, 24]


@pytest.mark.parametrize(
    ("rules", "stacks", "moves", "seat", "legal"),
    [
        (DOUBLING | {"max_bet": 79}, None, "blind blind", 3, "fold call"),
        (CALLED, None, "bet raise call", 1, "fold call raise=40-100"),
        (CALLED | {"rounds": 1}, None, "bet raise call", 1, "fold call"),
        (PAIRWISE, None, "bet call", 3, "fold call raise=20-100"),
        (PAIRWISE, None, "bet call call", 1, "fold call raise=20-100 show"),
        (PAIRWISE | {"rounds": 1}, None, "bet call call", 1, "fold show"),
        (PAIRWISE | {"rounds": 1}, [25, 99, 99], "bet call call", 1, "fold all-in"),
        # Chips limit the amounts, and only a player who cannot stay otherwise goes all-in.
        ({}, [45, 99, 99], "", 1, "fold blind bet=10-35"),
        ({}, [20, 99, 99], "", 1, "fold blind bet=10-10"),
        ({}, [15, 99, 99], "", 1, "fold blind all-in"),
        ({}, [14, 99, 99], "", 1, "fold all-in"),
        ({}, [99, 29, 99], "bet", 2, "fold call"),
        ({}, [45, 99, 99], "bet call call", 1, "fold call raise=20-25 open=10-25"),
        (
            {"call": "difference"},
            [55, 99, 99],
            "bet raise call",
            1,
            "fold call raise=40-45 open=20-45",
        ),
        # An all-in is a bet of the ante if there is none, and otherwise leaves the bet and an
        # open alone.
        ({}, [14, 99, 99], "all-in", 2, "fold call raise=20-89"),
        ({}, [99, 25, 99], "bet call call open=20 all-in", 3, "fold call raise=40-79"),
        ({}, [99, 10, 99, 99], "blind", 3, "fold blind call raise=20-89"),
        # A last player with chips only answers.
        ({}, [15, 99], "blind", 2, "fold call"),
        ({}, [14, 99], "all-in", 2, "fold call"),
        ({}, [60, 30], "bet=50", 2, "fold all-in"),
        (PAIRWISE | {"rounds": 1}, [99, 30], "bet raise", 1, "fold call"),
        ({"call": "difference"}, [99, 99, 30], "bet call call call fold open=20", 1, "fold call"),
    ],
)
def test_legal_moves(rules, stacks, moves, seat, legal):
    betting = after(moves, rules, stacks)
    words = [
        f"{name}={span[0]}-{span[1]}" if span else name for name, span in betting.legal().items()
    ]
    assert (betting.seat, " ".join(words)) == (seat, legal)


@pytest.mark.parametrize(
    ("rules", "stacks", "moves"),
    [
        ({}, [10, 3, 7], ""),
        ({}, [10, 99, 7], ""),
        ({}, [10, 99, 99], "fold"),
        ({}, [99, 20], "bet call"),
        ({}, [99, 15], "bet all-in"),
        ({}, [30, 99, 99], "bet call call open call call"),
        (CALLED, [20, 99, 99], "bet call call"),
        (CALLED, [14, 99, 99], "all-in call call"),
        (CALLED, [99, 14, 99], "bet all-in call"),
        (CALLED, None, "blind call call"),
        (PAIRWISE, [99, 10, 99], "bet call show"),
    ],
)
def test_the_betting_ends(rules, stacks, moves):
    assert after(moves, rules, stacks).seat is None


def test_a_show_is_against_the_nearest_earlier_seat_with_chips():
    moves = "1 bet 10, 2 call 10, 3 call 10, 1 show 10 3, 2 show 10"
    played = hand(FOUR, moves, [60, -30, -20, -10], PAIRWISE, [99, 99, 99, 10])
    assert (played.compared, played.shown) == ({1, 3}, [1, 2, 4])


def test_an_equal_show_puts_out_the_one_who_asked():
    moves = "1 bet 10, 2 call 10, 3 call 10, 1 call 10, 2 show 10 2, 3 fold 0"
    played = hand(f"{GOOD} {GOOD_TOO} {FAIR}", moves, [42, -30, -20], PAIRWISE | RAKE, rake=8)
    assert (played.folded, played.compared, played.shown, played.tie) == ([3], {1, 2}, [], False)


def test_the_last_player_left_takes_everything():
    played = hand(THREE, "1 fold 0, 2 all-in 4, 3 fold 0", [-10, 17, -10], RAKE, [99, 14, 99])
    assert pots(played) == [(34, [2], [2], 3)]


def test_a_pot_that_one_player_paid_into_is_not_raked():
    moves = "1 bet 10, 2 all-in 5, 3 raise 20, 4 raise 40, 1 fold 0"
    played = hand(FOUR, moves, [-20, 39, 2, -30], RAKE, [99, 15, 30, 50])
    assert pots(played) == [(60, [2, 3, 4], [2], 6), (35, [3, 4], [3], 3), (20, [4], [4], 0)]


def test_a_top_pot_open_to_nobody_joins_the_one_below():
    # The blind's stake is twice its cost, so seat 2 folds with 30 paid when seat 1's whole stack
    # is 26.
    moves, rules = "1 blind 5, 2 raise 20, 1 open 11, 2 fold 0", RAKE | {"call": "difference"}
    played = hand(f"{GOOD} {FAIR} {BEST}", moves, [18, -30, 7], rules, [26, 99, 4])
    assert pots(played) == [(12, [1, 3], [3], 1), (48, [1], [1], 4)]


def test_the_rake_takes_each_pot_lowest_first_up_to_the_cap():
    moves = "1 bet 10, 2 raise 50, 3 call 50, 1 all-in 5"
    assert [
        pot.rake for pot in hand(THREE, moves, [43, 3, -60], RAKE, [25, 60, 500], rake=14).pots
    ] == [7, 7]
    capped = hand(THREE, moves, [43, 8, -60], RAKE | {"rake_cap": 9}, [25, 60, 500])
    assert ([pot.rake for pot in capped.pots], capped.pot) == ([7, 2], 145)


def test_a_player_with_chips_may_win_a_pot_they_paid_less_into():
    played = hand(f"{BEST} {GOOD}", "1 blind 5, 2 call 10", [20, -20], {}, [99, 20])
    assert pots(played) == [(35, [1, 2], [1], 0)]


def test_each_pot_has_its_own_odd_chips():
    moves = "1 bet 11, 2 call 11, 3 call 11, 1 open 11, 2 call 11, 3 call 11"
    dealt = f"{GOOD} {GOOD_TOO} {FAIR} {POOR} Tc9h8d"
    played = hand(dealt, moves, [21, 19, -32, -5, -3], {}, [99, 99, 99, 5, 3])
    assert [pot.shares() for pot in played.pots] == [{1: 8, 2: 7}, {1: 4, 2: 4}, {1: 41, 2: 40}]


TIED = f"{GOOD} {GOOD_TOO} {FAIR}"
TIE = "1 bet 11, 2 call 11, 3 call 11"


def test_a_share_is_the_pot_divided_by_the_tied_players():
    again = deal(THREE, "3 join 32, 1 fold 0, 2 fold 0")
    played = hand(TIED, TIE, [-21, -21, 42], seka.PRESETS["bulgarian"], replays=[again])
    assert (played.pot, played.tie, played.winners) == (95, True, [3])
    again = deal(FOUR, "4 join 25, 1 fold 0, 2 fold 0, 3 fold 0")
    dealt = f"{GOOD} {GOOD_TOO} AcKc7h {POOR}"
    played = hand(
        dealt, f"{TIE}, 4 fold 0", [-21, -21, -21, 63], seka.PRESETS["bulgarian"], replays=[again]
    )
    assert played.pot == 98


def test_the_russian_preset_doubles_shows_and_replays():
    moves = "1 blind 10, 2 blind 20, 3 call 40, 1 show 40 3, 2 show 40"
    again = deal(f"{BEST} 6s6h6d -", "3 decline 0, 1 bet 10, 2 call 10, 1 show 10")
    played = hand(TIED, moves, [-80, 130, -50], seka.PRESETS["russian"], replays=[again])
    assert (played.folded, played.shown, played.winners) == ([], [1, 2], [2])


def test_side_pots_are_paid_before_a_replay_and_share_the_cap():
    # Seat 3 has no chips left, but wins a side pot of 60 less 6, and buys in to the 40 that stay.
    moves = "3 bet 30, 4 call 30"
    again = deal(FOUR, "3 join 20, 4 join 20, 3 bet 34, 4 call 34")
    rules = REPLAY | RAKE | {"rake_cap": 17}
    played = hand(
        f"{TIED} {POOR}", moves, [62, -10, 25, -94], rules, [10, 10, 40, 500], replays=[again]
    )
    assert pots(played) == [(60, [3, 4], [3], 6), (80, [1, 2, 3, 4], [1], 8), (68, [3, 4], [3], 3)]
    assert (played.pot, played.winners, played.tie) == (208, [1], True)


def test_a_tie_for_a_side_pot_is_split():
    played = hand(
        f"{BEST} {GOOD} {GOOD_TOO}",
        "2 bet 10, 3 call 10",
        [10, -5, -5],
        REPLAY | CALLED,
        [5, 99, 99],
    )
    assert (played.tie, played.winners, played.pots[1].winners) == (False, [1], [2, 3])


def test_joining_needs_the_whole_buy_in():
    def tie(answer, dealt, net, stack):
        return hand(TIED, "", net, REPLAY, [10, 10, stack], replays=[deal(dealt, answer)])

    assert tie("3 join 15", THREE, [35, -10, -25], 25).moves == 1
    assert tie("3 decline 0", f"{BEST} {GOOD} -", [20, -10, -10], 24).moves == 1
    with pytest.raises(AssertionError, match="cannot afford"):
        tie("3 join 15", THREE, [35, -10, -25], 24)
    with pytest.raises(AssertionError, match="must join or decline"):
        tie("", f"{BEST} {GOOD} -", [20, -10, -10], 24)


def test_a_spared_payment_larger_than_the_pot_that_stayed_leaves_no_rake():
    again = deal(f"{BEST} {GOOD} -", "3 decline 0, 1 fold 0")
    rules = REPLAY | CALLED | RAKE
    played = hand(TIED, "1 bet 90, 2 call 90", [-12, -4, -3], rules, [500, 500, 3], replays=[again])
    assert pots(played) == [(194, [1, 2], [1, 2], 19), (9, [2], [2], 0)]


@pytest.mark.parametrize(
    ("rules", "stacks", "moves", "why"),
    [
        (DOUBLING, None, "1 blind 5", "should have paid 10"),
        ({}, None, "1 all-in 10", "cannot all-in"),
        ({}, None, "1 bet 10, 2 call 10, 3 call 10, 1 show 10 3", "cannot show"),
        (CALLED, None, "1 bet 10, 2 raise 20, 3 call 20, 1 open 20", "cannot open"),
        (CALLED, None, "1 bet 10, 2 call 10, 3 call 10, 1 call 10", "after the end"),
        (PAIRWISE, None, "1 bet 10, 2 show 10 2", "cannot show"),
        (PAIRWISE, None, "1 bet 10, 2 call 10, 3 call 10, 1 show 10 1", "loser should be 3"),
        (PAIRWISE, None, "1 bet 10, 2 call 10, 3 call 10, 1 show 10", "loser should be 3"),
        (PAIRWISE, None, "1 bet 10, 2 call 10, 3 fold 0, 1 show 10 2", "loser should be None"),
        (PAIRWISE, None, "1 bet 10, 2 call 10, 3 call 10, 1 show 0 3", "should have paid 10"),
        ({}, [0, 99, 99], "2 fold 0", "needs a stack"),
        ({}, [99, 99], "1 fold 0", "needs a stack"),
        ({}, [7, 99, 99], "1 fold 0", "out of turn"),
        ({}, [25, 99, 99], "1 bet 16", "not 10 to 15"),
        ({}, [20, 99, 99], "1 all-in 10", "cannot all-in"),
        ({}, [14, 99, 99], "1 blind 5", "cannot blind"),
        ({}, [14, 99, 99], "1 all-in 3", "should have paid 4"),
        ({}, [99, 14, 99], "1 bet 10, 2 call 10", "cannot call"),
        ({}, [14, 99, 99], "1 all-in 4, 2 blind 8", "cannot blind"),
        ({}, [20, 10, 99], "1 bet 10, 3 raise 20", "cannot raise"),
        ({}, [20, 10, 99], "1 bet 10", "still to act"),
        ({}, [10, 10, 99], "3 bet 10", "after the end"),
        (
            {},
            [5, 10, 10],
            "",
            r"should be \[10, 0, -10\]",
        ),  # Seat 1 is paid a pot that is not open to it.
    ],
)
def test_faults_are_rejected(rules, stacks, moves, why):
    with pytest.raises(AssertionError, match=why):
        hand(THREE, moves, [20, -10, -10], rules, stacks)


def test_a_wrong_rake_is_rejected():
    with pytest.raises(AssertionError, match="rake is 2, should be 3"):
        hand(THREE, "1 fold 0, 2 fold 0", [-10, -10, 17], RAKE, rake=2)


def test_random_betting_ends_and_its_pots_hold_every_chip():
    chance = random.Random(1)
    for _ in range(1500):
        rules = {
            "showdown": chance.choice(["open", "called", "pairwise"]),
            "rounds": chance.randint(1, 3),
        }
        rules["call"] = chance.choice(["full", "difference"])
        stacks = [chance.randint(1, chance.choice([30, 200])) for _ in range(chance.randint(2, 5))]
        betting = seka.Betting(rules, len(stacks), stacks=stacks)
        for _ in range(len(stacks) * (rules["rounds"] + 3)):
            if legal := betting.legal():
                name = chance.choice([*legal, *list(legal)[1:] * 3])
                loser = (
                    chance.choice([betting.seat, betting.rival()])
                    if name == "show" and betting.rival()
                    else None
                )
                betting.play(name, legal[name] and chance.choice(legal[name]), loser)
        assert betting.seat is None
        assert sum(pot.chips for pot in showdown_pots(betting, 0)) == sum(stacks) - sum(
            betting.chips
        )


def evening():
    """Player 1 goes bust at once, so player 2 deals next and player 3 has seat 1.

    Player 3 is bust two hands later.
    """
    hands = [
        deal(
            f"{POOR} {GOOD} {FAIR}",
            "2 bet 10, 3 fold 0",
            players=[1, 2, 3],
            stacks=[5, 50, 25],
            net=[-5, 15, -10],
        ),
        deal(f"{GOOD} {FAIR}", "1 fold 0", players=[3, 2], stacks=[15, 65], net=[-10, 10]),
        deal(f"{GOOD} {FAIR}", "", players=[2, 3], stacks=[75, 5], net=[5, -5]),
    ]
    return [{"session": 2, "hand": number, **record} for number, record in enumerate(hands, 1)]


def test_a_session_ends_at_its_length_or_with_one_player():
    whole, short = (
        seka.session(evening(), {}, [5, 50, 25], 100),
        seka.session(evening()[:2], {}, [5, 50, 25], 2),
    )
    assert (whole.net, whole.hands) == ([-5, 30, -25], [1, 3, 3])
    assert (short.net, short.hands) == ([-5, 25, -20], [1, 2, 2])


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"players": [2, 3]}, "should seat"),
        ({"players": [3, 1, 2]}, "should seat"),
        ({"stacks": [25, 50]}, "should have the stacks"),
        ({"hand": 3}, "numbered"),
        ({"session": 3}, "of session"),
        ({"net": [10, -10]}, "net is"),
    ],
)
def test_a_wrong_hand_in_a_session_is_rejected(change, why):
    records = evening()
    records[1] |= change
    with pytest.raises(AssertionError, match=why):
        seka.session(records, {}, [5, 50, 25], 100)


@pytest.mark.parametrize(
    ("hands", "length", "why"), [(2, 3, "stops early"), (3, 2, "after the"), (4, 9, "after the")]
)
def test_a_session_of_the_wrong_length_is_rejected(hands, length, why):
    with pytest.raises(AssertionError, match=why):
        seka.session((evening() * 2)[:hands], {}, [5, 50, 25], length)
