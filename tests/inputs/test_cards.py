"""Cards in either alphabet."""

import pytest

from cardodds import InputError, golf, seka


@pytest.mark.parametrize(
    "text",
    [
        "Тч Кч 7б",
        "Т♥ К♥ 7♦",
        "тчкч7б",
        "ТЧ,КЧ,7Б",
        "туз червей, король червей, 7 бубен",
        "Туз чирва Кч сімка бубна",
        "Ace of hearts, king of hearts, seven diamonds",
        "[Ah Kh 7d]",
        "(Тч Kh 7♦\ufe0f)",
        ["[Ah", "Kh", "7d]"],
    ],
)
def test_ways_to_write_one_hand(text):
    assert seka.score(text).rows == seka.score("Ah Kh 7d").rows
    assert seka.equity(text).rows == seka.equity("AhKh7d").rows


def test_cards_by_name_get_no_note_about_the_cyrillic_ace():
    report = seka.score("туз пик, десятка треф, дама крестей")
    assert report.rows == seka.score("As Tc Qc").rows
    assert not report.notes


def test_every_cyrillic_card():
    for rank, latin_rank in zip(["Т", "К", "Д", "В", "10", "9"], "AKQJT9"):
        for suit, latin_suit in zip("пчбт", "shdc"):
            for typed in (rank + suit, (rank + suit).upper(), (rank + suit).lower()):
                assert (
                    seka.score(f"{typed} джокер 7п").rows[0]["cards"]
                    == f"{latin_rank}{latin_suit} 6c 7s"
                )
    assert seka.score("Шаха Тт ТП").rows == seka.score("joker Ac As").rows


@pytest.mark.parametrize(
    ("text", "cards"), [("66КТ", "6 6 K A"), ("ТТК6", "A A K 6"), ("Тт Кт 6 т", "Ac Kc 6 A")]
)
def test_where_a_rank_may_stand_alone_a_capital_te_is_the_ace(text, cards):
    assert golf.score(text).rows[0]["cards"] == cards


@pytest.mark.parametrize("card", ["Тh", "Aч", "Кd", "Tб", "7с", "А♥", "Kт"])
def test_a_card_in_two_alphabets_is_refused_as_it_was_typed(card):
    for command, rest in ((seka.score, "9s 8s"), (seka.equity, "9s 8s"), (golf.score, "9 8")):
        with pytest.raises(InputError, match=f"'{card}'.*Cyrillic"):
            command(f"{card} {rest}")


def test_an_error_quotes_suit_symbols():
    with pytest.raises(InputError, match="'Z♥'"):
        seka.score("Z♥ K♥ 7♦")


def test_question_marks_are_an_unknown_card():
    assert seka.equity(["AhKh??", "[?? ?? ??]"]).rows == seka.equity(["AhKhxx", "xxxxxx"]).rows


@pytest.mark.parametrize(
    "command",
    [
        lambda ace, _: seka.score(f"{ace}ч {ace}б 7т"),
        lambda ace, _: golf.score(f"{ace} {ace} 6 7т"),
        lambda ace, _: seka.equity([f"{ace}ч Кт 7т", f"{ace}б??Дт"]),
        lambda ace, _: seka.equity(f"range={ace}ххххх"),
        lambda ace, _: seka.equity("21+", dead=f"{ace}п"),
        lambda _, path: seka.score(file=path),
        lambda _, path: seka.equity(file=path),
        lambda ace, _: golf.advise(up="2 3 4", top=ace),
        lambda ace, _: seka.advise(
            f"{ace}ч Кч 7т", against="caller", rules=seka.Rules(max_bet=20, rounds=1)
        ),
    ],
)
def test_a_cyrillic_ace_is_noted_once(tmp_path, command):
    for rank, notes in (("Т", 1), ("В", 0)):
        (tmp_path / "hands.txt").write_text(f"{rank}ч Кч 7т\n{rank}б Кч 7т\n", "utf-8")
        assert (
            sum("read as an ace" in note for note in command(rank, tmp_path / "hands.txt").notes)
            == notes
        )
