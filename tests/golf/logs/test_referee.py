"""Golf's referee checks every field, whichever cards are unseen."""

from random import Random

import pytest
from logged_hands import GOLF, changed, faults, paths_in, played, problems

from cardodds import golf
from cardodds.golf.logs.referee import referee as golf_referee


def test_every_field_of_a_golf_hand_is_checked(tmp_path):
    paths = [path for path in paths_in(GOLF) if path[0] not in ("hand", "match", "players")]
    wrong = [changed(GOLF, path, lambda _: 99) for path in paths]
    wrong += [
        changed(GOLF, path, None) for path in paths if path[-1] != "seat" and path != ("scores",)
    ]
    wrong += [
        changed(GOLF, path, lambda n: n % 3 + 1) for path in paths if path[-1] in ("seat", "slot")
    ]
    assert len(wrong) > 150 and all(problems(tmp_path, golf, wrong))


def test_a_golf_card_with_a_suit_is_not_both_dealt_and_drawn(tmp_path):
    flips = [{"move": "flip", "slot": slot} for slot in (1, 1, 2, 2, 3, 3, 4)]
    records = [
        {
            "dealt": ["2h 3h 4h 5h", "2s 3s 4s 5s"],
            "top": "9d",
            "moves": [*flips, {"move": "keep", "slot": 4, "drawn": card}],
        }
        for card in ("2d", "2h")
    ]
    assert problems(tmp_path, golf, records) == [
        None,
        "2h appears twice, and the cards in play hold only 1",
    ]


def test_a_wrong_score_is_shown_with_the_final_cards(tmp_path):
    flips = [{"move": "flip", "slot": slot} for slot in (1, 1, 2, 2, 3, 3, 4)]
    hand = {
        "dealt": ["2345", "77K9"],
        "top": "A",
        "moves": [*flips, {"move": "take", "slot": 4}],
        "scores": [14, 9],
    }
    assert faults(tmp_path, golf, [hand]) == [
        (1, "score", "scores: seat 2's should be 1, not 9, for its final cards are 7 7 K A")
    ]


@pytest.mark.parametrize("players", [2, 7])
def test_a_good_golf_hand_passes_whichever_cards_are_unseen(tmp_path, players):
    random = Random(1)
    good = [
        played(golf.State.deal(1, hand, players=players), random).record for hand in range(1, 40)
    ]
    drawing = golf.State.deal(1, players=players)
    while not drawing.is_over:  # at a table of seven, it gets through the stock
        drawing = drawing.after("draw")
        drawing = drawing.after(random.choice(drawing.legal))
    records = []
    for record in [*good, *[drawing.record] * 30]:
        for path in list(paths_in(record)):
            if (path[0] == "dealt" and len(path) == 3) or path[-1] in ("top", "drawn"):
                record = changed(record, path, lambda _: "xx") if random.random() < 0.2 else record
        records.append(record)
    assert not any(problems(tmp_path, golf, records))
    wrong = problems(
        tmp_path, golf, [changed(each, ("scores", 0), lambda n: n + 1) for each in records]
    )
    assert [bool(each) for each in wrong] == [
        "?" not in golf_referee(each, golf.Rules())[-1].cards[0] for each in records
    ]
