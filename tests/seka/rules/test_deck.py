"""Reading cards."""

import pytest

from cardodds import InputError, seka


@pytest.mark.parametrize("cards", ["10c Ah joker", "tc,AH,6C", "10♣A♥️6♣", ["Tc", "Ah", "JOKER"]])
def test_cards_are_read_however_they_are_written(cards):
    assert seka.score(cards).rows[0] == {
        "cards": "Tc Ah 6c",
        "points": 22,
        "kind": "two-suited",
        "beats": 4788 / 5456,
    }


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        ("Ah Ah Kd", "Ah appears twice"),
        ("joker 6c Kd", "6c appears twice"),
        ("Ah Kh 6d", "6d is not in the deck"),
        ("Ah Kh", "is 2"),
        ("Ah Kh 7", "needs a suit"),
        ("Ah Kh 1c", "'1c'"),
        ("Ah Kh xx", "must be known"),
        ("Тh Kh 7d", r"Cyrillic Capital Letter Te.*Т \(ace\)"),
        ("ТчKч7б", "'K' is Latin Capital Letter K"),
        ("ТчАч7б", "'А' is Cyrillic Capital Letter A"),
        ("Ah Kh 7с", "Cyrillic Small Letter Es"),
    ],
)
def test_bad_cards_are_named(cards, message):
    with pytest.raises(InputError, match=message):
        seka.score(cards)
