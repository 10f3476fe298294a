"""Rules files."""

import pytest

from cardodds import InputError, golf, seka


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_rules_file_however_it_is_saved(tmp_path, encoding, newline):
    text = 'preset = "svara"\nMax-Bet = "none"\nrake_percent = 2.9\nlowest = 7\n'
    text += "[pair_points]\n10 = 20\n"
    (tmp_path / "club.toml").write_text(text, encoding, newline=newline)
    expected = seka.Rules.load(
        "svara", max_bet=None, rake_percent="2.9", pair_points={"T": 20}, ante=4
    )
    assert seka.Rules.load(tmp_path / "club.toml", ante=4) == expected


def test_values_change_only_the_ranks_named_and_flags_add_to_a_file(tmp_path):
    (tmp_path / "club.toml").write_text("values = { J = 20 }")
    rules = golf.Rules.load(tmp_path / "club.toml", values="K=-2")
    assert (rules.values["J"], rules.values["Q"], rules.describe()) == (
        20,
        10,
        "classic values=J=20,K=-2",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("maxbet = 5", "unknown setting 'maxbet'. Did you mean max_bet"),
        ("ante = 1.5", "ante must be a whole number"),
        ("ante = true", "ante must be"),
        ("blinds = 'maybe'", "true or false"),
        ("joker = '6'", "joker must be a card"),
        ("pair_points = { X = 4 }", "'X' is not a rank"),
        ("trips_points = { 6 = 34 }", "deck starts at 7"),
        ("game = 'golf'", "rules for 'golf'"),
        ("format = 2", "upgrade"),
        ("", "is empty"),
        ("ties = “replay”", "line 1.*straight quotes"),
    ],
)
def test_bad_rules_files(tmp_path, text, message):
    (tmp_path / "club.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        seka.Rules.load(tmp_path / "club.toml")
