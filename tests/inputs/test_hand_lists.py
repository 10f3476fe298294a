"""Files of hands, as people save them."""

import io
import os
import re
from pathlib import Path
from random import Random

import pytest

from cardodds import InputError, golf, seka
from helpers import csv_rows

HANDS = ["Ah Kh 7d", "Tc 9c 6c", "Qs Qd Qc"]
LISTS = {
    "plain": "Ah Kh 7d\n10c 9c joker\nQs Qd Qc",
    "mixed plain": "ah,kh,7d\n\nTC9C6C\n  Q♠ Q♦, Q♣  \n",
    "titled plain": "Friday night, table 2\n\nAh Kh 7d\nTc 9c 6c\nQs Qd Qc\n",
    "header": "Cards\nAhKh7d\nTc9c6c\nQsQdQc\n",
    "comma": 'id,cards,note\n1,"Ah,Kh,7d",a\n2,Tc 9c 6c,\n3,Qs Qd Qc,"two\nlines"\n',
    "semicolon": (
        "Export 2026;;\n;;\nName;Hand;Stake\nAl;Ah,Kh,7d;1,5\n;;\nBo;Tc,9c,6c;2\nCy;Qs,Qd,Qc;3\n"
    ),
    "tab": "who\tcard 1\tcard 2\tcard 3\nx\tAh\tKh\t7d\ny\t10c\t9c\t6c\nz\tQs\tQd\tQc\n",
    "excel hint": "sep=;\nперша;друга;третя\nAh;Kh;7d\nTc;9c;6c\nQs;Qd;Qc\n",
    "no header": "7,Ah,Kh,7d\n8,Tc,9c,6c\n9,Qs,Qd,Qc\n",
    "notes with no heading": "name,cards,\nAl,Ah Kh 7d,late\nBo,Tc 9c 6c,\nCy,Qs Qd Qc,\n",
    "our own log": "hand,player,dealt\n1,1,Ah Kh 7d\n1,2,Tc 9c 6c\n2,1,Qs Qd Qc\n",
}


def write(folder, text, encoding="utf-8", newline="\n"):
    (folder / "hands.csv").write_text(text, encoding, newline=newline)
    return folder / "hands.csv"


@pytest.mark.parametrize("layout", LISTS)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("utf-32", "\n")],
)
def test_every_layout_reads_like_a_clean_file(tmp_path, layout, encoding, newline):
    path = write(tmp_path, LISTS[layout], encoding, newline)
    assert [row["cards"] for row in seka.score(file=path).rows] == HANDS
    assert [row["hand"] for row in seka.equity(file=path).rows if row["player"] == 1] == HANDS


@pytest.mark.parametrize(
    "text",
    [
        "6 6 K A\n3 5 J Q\n",
        "6,6,k,a\n3,5,j,q\n",
        "id;card1;card2;card3;card4\n2;6;6;K;A\n3;3;5;J;Q\n",
        "hand,cards\n2,66KA\n3,35JQ\n",
        "id,Card A,Card B,Card C,Card D\n4523,6,6,K,A\n4524,3,5,J,Q\n",
        "hand,Card A,Card B,Card C,Card D\n4523,6,6,K,A\n4524,3,5,J,Q\n",
        "player,Card A,Card B,Card C,Card D\nKaja,6,6,K,A\nKata,3,5,J,Q\n",
        "name;1;2;3;4\nKaja;6;6;K;A\nKata;3;5;J;Q\n",
        "date,1st,2nd,3rd,4th\n2026-05-23,6,6,K,A\n2026-05-24,3,5,J,Q\n",
        "25.12.2025\n6 6 K A\n3 5 J Q\n",
        "Имя;Карты\nОля;6 6 К Т\nИван;35ВД\n",
        "Player 1,6 6 K A\nPlayer 2,3 5 J Q\n",
        *(
            f"{header}\nAl,6,6,K,A\nBo,3,5,J,Q\n"
            for header in (
                "name,card 1,card 2,card 3,card 4",
                "Who,Slot 1,Slot 2,Slot 3,Slot 4",
                "Player,1,2,3,4",
            )
        ),
        *(
            f"{title}\nname,cards,Round 2,Round 3\nAl,6 6 K A,x,y\nBo,3 5 J Q,x,y\n"
            for title in ("Q4 2025", "Game 7 of 9", "Week 4, day 2", "Hands 2 to 10")
        ),
    ],
)
def test_golf_ranks_are_distinguished_from_other_numbers(tmp_path, text):
    assert [row["score"] for row in golf.score(file=write(tmp_path, text)).rows] == [1, 28]


def test_match_ups_with_ranges(tmp_path):
    expected = [
        row["equity"]
        for hands in (["AhKh7d", "21+,15-20:0.5"], ["QsQdxx", "trips"])
        for row in seka.equity(hands).rows
    ]
    for text in (
        "AhKh7d 21+,15-20:0.5\nQs Qd xx vs trips\n",
        'game,hero,villain\n1,AhKh7d,"21+,15-20:0.5"\n2,Qs Qd xx,trips\n',
    ):
        assert [row["equity"] for row in seka.equity(file=write(tmp_path, text)).rows] == expected


@pytest.mark.parametrize(
    ("text", "hands"),
    [
        ("AhKh7d,random,random\n", ["Ah Kh 7d", "random", "random"]),
        ('AhKh7d,"21+,trips",15+\n', ["Ah Kh 7d", "21+,trips", "15+"]),
        (
            "AhKh7d 21+,15-20:0.5\nAhKh7d 22+,20\n",
            ["Ah Kh 7d", "21+,15-20:0.5", "Ah Kh 7d", "22+,20"],
        ),
        (
            "hero,villain\n" + "AhKh7d,\n" * 110 + "AhKh7d,trips",
            ["Ah Kh 7d", "random"] * 110 + ["Ah Kh 7d", "trips"],
        ),
        ("name,hero,villain\nHand 1,22,21\nHand 2,21+,AhKh7d", ["22", "21", "21+", "Ah Kh 7d"]),
        ("name,Ann,Kata\nJack,AhKh7d,17-20", ["Ah Kh 7d", "17-20"]),
        ("21+,22\n22,21+\n21+,17-20", ["21+", "22", "22", "21+", "21+", "17-20"]),
        (
            "me,them\nAhKh7d,22\nAhKh7d,22\nAhKh7d,21+\n",
            ["Ah Kh 7d", "22"] * 2 + ["Ah Kh 7d", "21+"],
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_no_player_of_a_match_up_goes_missing(tmp_path, text, hands):
    assert [row["hand"] for row in seka.equity(file=write(tmp_path, text)).rows] == hands


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (",9s9d8s", "is empty"),
        ("Ah Kh,7d Qs Qd Js", "'Ah Kh' is 2"),
        ("33+,33+", "no deal"),
        ("22 22,22", "players must"),
    ],
)
def test_every_match_up_is_checked_before_any_is_worked_out(tmp_path, line, message):
    path = write(tmp_path, "hero,villain\n" + "AhKh7d,21+\n" * 3 + line)
    with pytest.raises(InputError, match=f"line 5: .*{message}"):
        seka.equity.prepare(file=path, players=2)


def test_a_column_that_may_be_a_player_is_never_dropped_in_silence(tmp_path):
    with pytest.raises(InputError, match=r"'villain' holds '>=21'.*--columns"):
        seka.equity(file=write(tmp_path, "hero,villain\nAhKh7d,>=21\nAhKh7d,trip\n"))
    for late in ("trips", "22"):
        with pytest.raises(InputError, match=r"line 112: .*ambiguous.*'hero', 'them'"):
            seka.equity(file=write(tmp_path, "hero,them\n" + "AhKh7d,\n" * 110 + f"AhKh7d,{late}"))
    for rest in ("AhKh7d;22;QsQdJs\nAhKh7d;20;QsQdJs\nAhKh7d;21+;QsQdJs", "AhKh7d;21+;QsQdJs"):
        with pytest.raises(InputError, match="line 1: the cell before 'QsQdJs' is empty"):
            seka.equity(file=write(tmp_path, "AhKh7d;;QsQdJs\n" + rest))
    assert (
        "read from 'me';" in seka.equity(file=write(tmp_path, "me,them\nAhKh7d,>=21\n")).notes[-1]
    )


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Player 1,6 6 K\nPlayer 2,3 5 J Q", 1),
        ("Player 1,6 6 K Z\nPlayer 2,3 5 J Q", 1),
        ("hand 1,6,6,K,Z\nhand 2,3,5,J,Q", 1),
        ("Hand 1,66K1\nHand 2,55KQ", 1),
        *(
            (f"{slip}\n3 5 J Q", 1)
            for slip in ("6-6-K-A", "6/6/K/A", "66KZ", "KQJI", "6621", "6 6 K", "6 6 K Ace")
        ),
        ("id,card 1,card 2,card 3,card 4\n4523,6,6,K,Z", 2),
        ("id,cards\n4523,6 6 K", 2),
        ("id,what\n2,6 6 K", 2),
        ("Hand 1,1,2,3,4\nHand 2,6,6,K,A", 1),
        ("name,cards\nAnn,6 6 K\nPlayer 2,55K1\nBob,5 5 K Q", 2),
    ],
)
def test_a_slip_in_a_row_does_not_make_it_a_header(tmp_path, text, line):
    with pytest.raises(InputError, match=f"line {line}: "):
        golf.score(file=write(tmp_path, text))


def test_a_header_that_is_only_a_guess_is_reported(tmp_path):
    assert golf.score(file=write(tmp_path, "Friday\nAnn,away\nBob,55KQ")).notes == [
        "Line 1 was skipped as a heading: 'Friday'.",
        "Line 2 was read as the header: 'Ann,away'.",
        "Cards were read from 'away'; --columns changes that.",
    ]


def test_what_is_ambiguous_is_said_and_columns_settles_it(tmp_path):
    path = write(tmp_path, "dealt,cards\n6 6 K A,3 5 J Q\n")
    with pytest.raises(InputError, match=r"ambiguous.*'dealt', 'cards'.*--columns"):
        golf.score(file=path)
    assert golf.score(file=path, columns="Cards").rows == [
        {"cards": "3 5 J Q", "score": 28, "kind": "no-pair", "dealt": "6 6 K A"}
    ]
    with pytest.raises(InputError, match="ambiguous"):
        seka.equity(file=write(tmp_path, "mine,dead\nAhKh7d,Qs Qd Qc\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ah Kh 7x\nQs Qd Qc\n", "line 1: .*'7x'"),
        ("Ah Kz 7x\nQs Qd Qc\n", "line 1: .*'Kz'"),
        ("♥A ♥K ♦7\nQs Qd Qc\n", "line 1: .*'♥A'"),
        ("A K 7\nQs Qd Qc\n", "line 1: .*needs a suit"),
        ("AhKh7x\nQsQdQc\n", "line 1: .*'AhKh7x'"),
        ("Тh Кh 7с\nQs Qd Qc\n", "line 1: .*Cyrillic"),
        ("cards\nnothing\nQs Qd Qc\n", "line 2: .*'nothing'"),
        ('note,cards\n"a\nb",Ah Kh 7d\n\nc,Ah Ah Kd\n', "line 5: Ah appears twice"),
        ("note,cards\na,Ah Kh 7d\nb,\n", "line 3: this row has no cards"),
        ('note,cards\na,Ah Kh 7d\n"b,Qs Qd Qc\n', "line 3: a quote"),
        ("note,cards\na,Ah Kh 7d\nb,Qs Qd Qc,extra\n", "line 3: 3 cells"),
        ("Ah Kh 7d\n" * 500 + "Ah" * 60_000, "line 501: longer than the limit"),
        ("", "holds no hands"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_named_and_nothing_is_written(cli, tmp_path, text, message):
    write(tmp_path, text)
    Path("out.csv").write_text("old")
    with pytest.raises(InputError, match=message):
        seka.score(file="hands.csv")
    assert (
        cli("seka score --file hands.csv --format csv").error
        == cli("seka score --file hands.csv -o out.csv").error
    )
    assert Path("out.csv").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("command", ["score", "equity"])
def test_standard_input_and_pipes(cli, tmp_path, monkeypatch, command):
    content = write(tmp_path, LISTS["semicolon"], "utf-16").read_bytes()
    expected = cli(f"seka {command} --file hands.csv --format csv").rows
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert cli(f"seka {command} --file - --format csv").rows == expected
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    assert cli(f"seka {command} --file /dev/fd/{reading} --format csv").rows == expected
    os.close(reading)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"AhKh7d\nAhKh")))
    assert "standard input, line 2" in cli(f"seka {command} --file -").error


@pytest.mark.parametrize(
    "text",
    [
        "time,Ann,Bob\n21:30,Ah Kh 7d,9c 9d 8s",
        "Ah Kh 7d;9c 9d 8s;21:30",
        "Ann,Bob,result\nAs Ks 7d,9c 9d 8s,21:9",
    ],
)
def test_a_time_is_no_player(tmp_path, text):
    report = seka.equity(file=write(tmp_path, text))
    assert [row["equity"] for row in report.rows] == [1, 0]
    assert re.search("Players were read from ('Ann', 'Bob'|columns 1, 2);", report.notes[-1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("21:30 AhKh7d 9c9d8s", "21:30 is a time"),
        ("Ann,Bob,score\nAhKh7d,9c9d8s,17-21", "ambiguous.*'score'"),
        ("Ann,Bob,winner\nAhKh7d,9c9d8s,two-suited", "ambiguous.*'winner'"),
        ("Ann,Bob,discards\nAhKh7d,9c9d8s,QsQdQc", "ambiguous.*'discards'"),
        (
            "Ann,Bob,Cy\n" + "AhKh7d,9c9d8s,fold\n" * 2 + "AhKh7d,9c9d8s,Qs Qd Qc",
            "line 2: column 'Cy' holds 'fold'",
        ),
        (
            "Ann,Bob,Cy\n" + "AhKh7d,9c9d8s,fold\n" * 200 + "AhKh7d,9c9d8s,Qs Qd Qc",
            "line 202: .*'Qs Qd Qc'",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_doubtful_player_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        seka.equity(file=write(tmp_path, text))


def test_two_readings_are_refused_and_numbers_are_never_half_names(tmp_path):
    with pytest.raises(InputError, match=r"ambiguous.*'id', 'w'.*--columns"):
        golf.score(file=write(tmp_path, "id,w,x,y,z\n4523,6,6,K,A"))
    for columns in ("2,3,4,5", "1,2,3,4"):
        report = golf.score(file=write(tmp_path, "player;1;2;3;4\nAnn;6;6;K;A"), columns=columns)
        assert report.rows == [{"cards": "6 6 K A", "score": 1, "kind": "pair", "player": "Ann"}]
        assert report.meta["columns_read"] == [2, 3, 4, 5]


def test_only_a_guess_at_the_columns_gets_a_note(tmp_path):
    assert golf.score(file=write(tmp_path, "name,cards\nAnn,6 6 K A")).notes == []
    assert seka.equity(file=write(tmp_path, "hero,villain\nAhKh7d,21+")).notes == []
    path = write(tmp_path, "name,held\nAnn,6 6 K A")
    assert golf.score(file=path).notes[-1] == "Cards were read from 'held'; --columns changes that."
    assert "were read from" not in str(golf.score(file=path, columns="held").notes)


def test_a_cell_under_range_is_one_player(tmp_path):
    cells = [
        "As9s9d,QsJs8s",
        "As Ks 9d, 21+",
        "Axxxxx",
        "As 9s 9d",
        "21+,trips",
        "random",
        "range=As9s9d",
    ]
    rows = seka.equity(
        file=write(tmp_path, "hero;range\n" + "".join(f"AhKh7d;{cell}\n" for cell in cells))
    ).rows
    assert [row["hand"] for row in rows[1::2]] == [
        *("range=As9s9d,QsJs8s", "range=AsKs9d,21+", "range=Axxxxx"),
        *cells[3:],
    ]


def test_other_columns_are_carried_and_stay_text(cli, tmp_path):
    write(
        tmp_path, "=name,cards,points,net\n=1+1,Ah Kh 7d,007,-5\n@SUM(A1),Qs Qd Qc,+3 chips,-1+2\n"
    )
    rows = csv_rows(cli("seka score --file hands.csv --format csv").out)
    assert [
        [row[name] for name in ("'=name", "input_points", "net", "points")] for row in rows
    ] == [
        ["'=1+1", "007", "-5", "21"],
        ["'@SUM(A1)", "'+3 chips", "'-1+2", "30"],
    ]


@pytest.mark.parametrize(
    "odd_row", ["7,Qs Qd Qc,x", "", ",,", "7,Qs Qd Qc", "7,Qs Qd Qc,,,", '7,Qs Qd Qc,"a\nb"']
)
def test_rows_read_in_bulk_equal_those_read_one_by_one(tmp_path, odd_row):
    rows = [f"{number},{HANDS[number % 3]},n{number}" for number in range(1200)]
    text = "\n".join(["id,cards,note", *rows[:700], odd_row, *rows[700:]])
    expected = [(row["id"], row["cards"], row["note"] or "") for row in csv_rows(text) if row["id"]]
    found = seka.score(file=write(tmp_path, text)).rows
    assert [(row["id"], row["cards"], row["note"]) for row in found] == expected
    for bad, message in [
        ("1,Ah Ah Kd,x\n1,2,3,4", "twice"),
        ("1,,x", "no cards"),
        ("1,AhKh7d,x,y", "4 cells"),
        ('"', "quote"),
    ]:
        with pytest.raises(InputError, match=f"line {text.count(chr(10)) + 2}: .*{message}"):
            seka.score(file=write(tmp_path, f"{text}\n{bad}"))


@pytest.mark.parametrize("joint", [" ", "", ","])
@pytest.mark.parametrize(
    ("game", "rules", "size", "cards"),
    [
        (seka, None, 3, "Ah ad 10h 7h Kh K♠ joker Тт"),
        (seka, "svara", 3, "Ah Ad Th 7h 7c 7s Kh"),
        (golf, None, 4, "A A 6 6 k 10 Ah 6h 2d"),
        (golf, golf.Rules(decks=2), 4, "Ah Ah As 6 6 Kd Kd"),
    ],
)
def test_hands_scored_in_bulk_equal_those_scored_alone(tmp_path, game, rules, size, cards, joint):
    random = Random(1)
    hands = [joint.join(random.sample(cards.split(), size)) for _ in range(700)]
    alone = {hand: game.score(hand, rules=rules).rows[0] for hand in set(hands[-150:])}
    rows = game.score(file=write(tmp_path, "\n".join(hands)), rules=rules).rows
    assert rows[-150:] == [alone[hand] for hand in hands[-150:]]
    for bad in ["Ah Ah Ah 6"[: 3 * size], "Ah Kh\nAh Kh 7h Qs 9d 8d"[: 6 * size - 1], "Ah | 7h"]:
        with pytest.raises(InputError, match="line 701: "):
            game.score(file=write(tmp_path, "\n".join([*hands, bad])), rules=rules)
