"""Notebooks as people write them: their own headings, words, names and nets."""

import csv
import random
from pathlib import Path

import openpyxl
import pytest

from cardodds import InputError, seka
from cardodds.inputs.text import TextFile
from cardodds.report import Report
from cardodds.seka.logs.nets import read_net
from cardodds.seka.logs.notebook import read_notebook
from cardodds.seka.logs.written_hands import written_hand
from cardodds.seka.rules import words
from cardodds.seka.rules.scoring import ranking_of

NOTEBOOKS = Path(__file__).parent / "notebooks"
QUICK = {"against": "caller", "sizes": "min,max", "samples": 50, "seed": 1}
CLEAN = """seat,cards,history,net
2,Ah Kh 7d,blind call fold open call,35
1,9s 8s Kd,bet raise=50 fold fold,
3,21,fold bet=20 call open call,-50
2,Qs Qd Qc,bet raise=100 fold fold,
1,Th 9h 7h,blind call call open=20 call fold,-35
"""


@pytest.fixture
def read(tmp_path):
    """Return a function that gives the hands and the notes of a notebook's text or path."""

    def hands_and_notes(source, defaults=None, rules="classic", **options):
        if isinstance(source, str):
            (tmp_path / "night.csv").write_text(source, encoding="utf-8")
            source = tmp_path / "night.csv"
        report = Report((), {})
        rules = seka.Rules.load(rules)
        hands = read_notebook(TextFile(source), defaults or {}, rules, report, **options)
        return [hand for _, hand in hands], " ".join(report.notes)

    return hands_and_notes


def facts(hands):
    return [(hand.seat, hand.held, hand.history.line[-1].steps, hand.net) for hand in hands]


@pytest.mark.parametrize(
    ("name", "friends"),
    [
        ("english.csv", ["Dima", "Kolya"]),
        ("russian.csv", ["Дима", "Оля"]),
        ("ukrainian.tsv", ["Петро", "Оксана"]),
    ],
)
def test_a_notebook_reads_as_its_clean_form(read, name, friends):
    hands, notes = read(NOTEBOOKS / name)
    assert facts(hands[:5]) == facts(read(CLEAN, {"players": "3"})[0])
    assert "Left out" not in notes and "not used" not in notes and "impossible" not in notes
    first, second = friends
    assert hands[0].players == [first, "me", second]
    assert hands[2].players == [second, first, "me"]
    assert [hand.nets for hand in hands[:3]] == [[-25, 35, -10], [-20, 30, -10], [-10, 60, -50]]
    assert ranking_of(seka.Rules()).deck.write_hand(hands[4].cards[0][1]) == "Ah Kh Qh"


def test_all_fold_needs_the_size_of_the_table_and_takes_its_names_from_the_last_hand(read):
    text = """cards,history
        AhKh7d,"Dima bet, I fold, Kolya fold, Olya fold"
        AhKh7d,"I bet, все пас"
        AhKh7d,"Kolya bet, all fold"
    """
    hands, _ = read(text, {"players": "4"})
    assert [hand.players for hand in hands[1:]] == [
        ["me", "Kolya", "Olya", "Dima"],
        ["Kolya", "Olya", "Dima", "me"],
    ]
    assert [hand.net for hand in hands] == [-10, 30, -10]
    hands, notes = read(text)
    assert len(hands) == 1 and "'все пас' does not say how many folded" in notes


def test_review_grades_a_workbook_as_its_clean_form(cli):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Remember the ante is 10"])
    title, header, *rows = csv.reader(
        (NOTEBOOKS / "russian.csv").read_text("utf-8").splitlines(), delimiter=";"
    )
    for day, hands in (("Friday", rows[:2]), ("Saturday", rows[2:])):
        sheet = workbook.create_sheet(day)
        for row in (title, [], header, *hands):
            sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    workbook.save("night.xlsx")
    Path("clean.csv").write_text(CLEAN)
    report = seka.review("night.xlsx", **QUICK)
    clean = seka.review("clean.csv", players=3, **QUICK)
    assert report.answer == clean.answer
    assert [row["cost"] for row in report.rows] == [row["cost"] for row in clean.rows]
    assert ("Saturday 3", 4) in {(row["hand"], row["line"]) for row in report.rows}
    assert "The sheet 'Sheet' lacks the headings" in str(report.notes)


def test_a_pot_won_without_a_move_counts():
    report = seka.review(NOTEBOOKS / "english.csv", **QUICK)
    assert report.answer.startswith("You lost 20 chips. ")
    assert report.details["Summary"][0]["hands"] == 6


def test_a_single_hand_needs_no_seat_or_table_if_it_has_names():
    clean = seka.review("AhKh7d", history="blind call fold fold", seat=2, players=3, **QUICK)
    named = "Dima blind, I call, Kolya fold, Dima fold"
    assert seka.review("AhKh7d", history=named, **QUICK).rows == clean.rows
    by_name = seka.review("AhKh7d", history=named.replace("I ", "Sasha "), player="sasha", **QUICK)
    assert by_name.rows == clean.rows


@pytest.mark.parametrize(
    "columns",
    [
        "seat=Where,cards=mine,history=Story,net=4",
        "Where,Mine,Story,Cash",
        ["1", "2", "3", "4"],
        {"место": "Where", "cards": 2, "history": "Story", "net": "Cash"},
    ],
)
def test_columns_names_any_headings(read, columns):
    text = "Friday\n" + CLEAN.replace("seat,cards,history,net", "Where,Mine,Story,Cash")
    hands, notes = read(text, {"players": "3"}, columns=columns)
    assert (facts(hands), notes) == (facts(read(CLEAN, {"players": "3"})[0]), "")


def test_columns_by_number_need_no_header(read):
    assert len(read(CLEAN.partition("\n")[2], {"players": "3"}, columns="1,2,3")[0]) == 5


@pytest.mark.parametrize(
    ("header", "columns", "why"),
    [
        ("seat,карты,рука,ходы", None, "cards could be 'карты' or 'рука'"),
        ("seat,mine,story", None, "--columns names others"),
        ("seat,cards,history", "net=Cash", "no row with the columns 'Cash'"),
        ("seat,cards,history", "crads=2", "Did you mean cards"),
        ("seat,cards,history", "seat,cards=2", "must be pairs"),
        ("seat,cards,history", "seat=1,cards=1", "one column twice"),
    ],
)
def test_bad_columns(read, header, columns, why):
    with pytest.raises(InputError, match=why):
        read(f"{header}\n1,21,bet fold", columns=columns)


def test_other_columns_beside_the_plain_headings_cost_no_row(read):
    header = "seat,cards,history,moves,holding,profit,shown"
    hands, notes = read(f"{header}\n1,21,bet fold,2,x,1.5%,\n1,21,bet fold,2,x,,yes")
    assert [hand.net for hand in hands] == [10, 10]
    assert "the cell '1.5%' is not used" in notes and "the cell 'yes' is not used" in notes


@pytest.mark.parametrize(
    ("net", "spellings"),
    [
        (50, ["50,00", "50 грн", "+50грн.", "$50", "50 р.", "won 50", "плюс 50", "+ 50 chips"]),
        (1000, ["1 000", "1\u202f000,00 ₴", "1k", "€1.000"]),
        (-30, ["–30", "— 30", "(30)", "($30.00)", "-$30", "$-30", "lost 30", "програла -30"]),
    ],
)
def test_nets(net, spellings):
    assert [read_net(spelling) for spelling in spellings] == [net] * len(spellings)


@pytest.mark.parametrize("written", ["50,5", "won -30", "10 20", "20-30", "50 коп", "5 грн 50"])
def test_a_net_that_is_unclear_is_refused(written):
    with pytest.raises(InputError, match="net must be a whole number"):
        read_net(written)


def test_a_bare_outcome_that_may_be_the_writers_needs_the_net(read):
    rows = "".join(f"2,21,bet call show won,{net}\n" for net in (30, -20, ""))
    hands, notes = read(f"seat,cards,history,net\n{rows}", rules="russian")
    assert [hand.history.history_text for hand in hands] == [
        "bet=10 call show=1",
        "bet=10 call show=2",
    ]
    assert "Left out line 4" in notes and "about you or about seat 1" in notes


@pytest.mark.parametrize(
    ("row", "why"),
    [
        (";21;Dima bet, I fold", "its moves reach 2 seats, and a hand near it has 3"),
        ("2;21;Dima bet, Kolya fold, Vasya fold", "your seat is 2, but Kolya moves there"),
        (";21;Kolya bet, I fold, Dima fold;Dima, me, Kolya", "'Kolya bet', is out of turn"),
        (";AhKh7d;Dima bet, I fold, Kolya fold, Dima had Ah Ks Qs", "Ah appears twice"),
        (
            ";AhKh7d;Dima bet, I call, Kolya fold, Dima open, I call, Dima had QsQdQc, I won",
            "seat 1 loses to seat 2, with no weaker cards",
        ),
    ],
)
def test_a_row_that_does_not_fit_its_table_is_left_out(read, row, why):
    good = ";21;Dima bet, I call, Kolya fold, Dima fold"
    hands, notes = read(f"seat;cards;history;players\n{row}\n{good}")
    assert len(hands) == 1 and why in notes


def test_the_cards_must_fit_a_private_show():
    rules = seka.Rules.load("russian")
    moves = "I bet, Dima call, Kolya call, I show {}, Kolya had 9s8s6d"
    assert written_hand({"cards": "AhKhQh", "history": moves.format("won")}, rules).nets[2] == -20
    with pytest.raises(InputError, match="by the cards, seat 3 loses the show"):
        written_hand({"cards": "AhKhQh", "history": moves.format("lost")}, rules)


def test_an_onlooker_needs_no_seat_or_cards(read):
    text = "ходы;показали\nдима ставка, Оля колл, ДИМА вскрылся, Оля колл;Дима 21, Оля: Тч Кч Дч"
    [hand], _ = read(text, needs_cards=False)
    assert (hand.players, hand.nets, hand.net) == (["Дима", "Оля"], [-30, 30], None)


def test_any_row_is_read_or_refused_in_one_line():
    generator = random.Random(1)
    marks = [*",;:=-+.(\n?²", "Dima", "Коля", "Max", "A", "я", "1", "2", "10", "21", "1,2", "xx"]
    marks += ["AhKh7d", "Qs Qd Qc", "Ah", "trips", "9" * 40]
    starts = ["", "Dima bet, I call, ", "bet call show ", "I bet, Коля call, I show, tie, "]

    def noise(most):
        count = generator.randint(0, most)
        meanings = generator.choices(list(words._TABLE), k=count)
        pieces = [generator.choice(list(words.spellings(meaning))) for meaning in meanings]
        return " ".join(generator.choice([piece, generator.choice(marks)]) for piece in pieces)

    rules = seka.Rules.load("russian")
    outcomes = set()
    for _ in range(2000):
        cells = {"seat": "1", "cards": "21", "history": generator.choice(starts) + noise(4)}
        cells[generator.choice(["seat", "cards", "net", "players", "shown", "other"])] = noise(2)
        try:
            written_hand(cells, rules, needs_cards=generator.random() < 0.5)
            outcomes.add("read")
        except InputError as error:
            assert "\n" not in str(error) and len(str(error)) < 300
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
