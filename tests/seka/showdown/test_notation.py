"""The ways in which users may write the players of a showdown."""

from fractions import Fraction

import pytest

from cardodds import InputError, seka


def exact(hands, **options):
    rows = seka.equity(hands, method="exact", fractions=True, **options).rows
    return [(row["win"], row["tie"], row["equity"]) for row in rows]


@pytest.mark.parametrize(
    "hands",
    [
        ["Ah", "Kh", "7d", "21+"],
        "Ah Kh 7d 21+",
        ["ah,kh,7D", "21+, trips"],
        "AhKh7d vs 21+",
        ["AhKh7d", "vs", "21+"],
    ],
)
def test_ways_to_write_one_showdown(hands):
    assert exact(hands)[0][2] == Fraction(419, 1752)


@pytest.mark.parametrize(
    ("hands", "message"),
    [
        (["AhKh", "QsQd", "Js9s"], "'AhKh' is 2"),
        (["Ah", "Kh", "random"], "'Ah Kh' is 2"),
        (["AhKh7d", "AhQsJs"], "Ah appears twice"),
        (["21+junk"], "unknown term '21\\+junk'"),
        (["QsQdJs,21+,trips"], "ambiguous"),
        (["21+,"], "whole range"),
        (["21+:"], "weight"),
        (["21+:-1"], "weight"),
        (["20-17"], "backwards"),
        (["tirps"], "Did you mean trips"),
        (["23"], "holds no hand"),
        (["random"] * 12, "room for 11"),
    ],
)
def test_bad_hands_are_refused(hands, message):
    with pytest.raises(InputError, match=message):
        seka.equity(hands)


@pytest.mark.parametrize(
    "hands",
    [
        "AhKh7d range=As9s9d,Qxxsxx:0.5,27+",
        "AhKh7d,RANGE=as 9s 9d, qx xs ??:0.5, 27+",
        ["Тч Кч 7б", "range=[Тп 9п 9б],[Дх хп хх]:0.5,27+"],
    ],
)
def test_ways_to_write_one_range(hands):
    assert [row["hand"] for row in seka.equity(hands).rows] == [
        "Ah Kh 7d",
        "range=As9s9d,Qxxsxx:0.5,27+",
    ]


def test_the_prefix_changes_no_seeded_result_and_a_space_ends_the_range():
    one, other = (
        [
            row["equity"]
            for row in seka.equity(
                f"{prefix}21+,15-20:0.5 AhKh7d", method="sample", samples=999, seed=1
            ).rows
        ]
        for prefix in ("", "range=")
    )
    assert one == other and len(one) == 2


@pytest.mark.parametrize(
    ("text", "players", "is_noted"),
    [
        ("As9s9d,QsJs8s", 3, True),
        ("AsKs9d,21+", 3, True),
        ("As 9s 9d, Qs Js 8s", 3, True),
        ("As,9s,9d Qs,Js,8s", 3, False),
        ("21+,trips", 2, False),
        ("range=As9s9d,QsJs8s", 2, False),
    ],
)
def test_hands_joined_by_commas_are_players_with_a_note(text, players, is_noted):
    report = seka.equity(["AhKh7d", text])
    assert (len(report.rows), any("range=" in note for note in report.notes)) == (players, is_noted)
