"""A night's hands from a spreadsheet: nothing in it is misread or passed over in silence."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from cardodds import InputError, seka
from cardodds.seka.logs.nets import why_impossible
from cardodds.seka.rules.history import History, first_position, read_history
from cardodds.seka.rules.state import position_of

QUICK = {"against": "caller", "sizes": "min,max", "samples": 50, "seed": 1}
SHOWDOWN = "bet call open call"


def reviewed(folder, text, name="night.csv", **options):
    (folder / name).write_text(text, encoding="utf-8")
    return seka.review(folder / name, **QUICK, **options)


def net_of(report):
    return report.details["Summary"][0]["net"]


@pytest.mark.parametrize(
    ("history", "net", "allowed"),
    [
        ("bet call fold", 20, "gives -20"),
        (SHOWDOWN, 5000, "gives -30 or 0 or 30"),
        (SHOWDOWN, 60, "gives -30 or 0 or 30"),
        ("bet call", 5000, "allows -"),
    ],
)
def test_an_impossible_net_is_named_and_not_counted(tmp_path, history, net, allowed):
    text = f"seat,cards,history,net\n1,Ah Kh 7d,{history},{net}\n1,21,bet fold,10"
    report = reviewed(tmp_path, text)
    named = f"Line 2: a net of {net:,} is impossible, and is not counted; the history {allowed}"
    assert named in str(report.notes)
    assert report.answer.startswith("You won 10 chips in 1 of the 2 hands (1 with no known result)")
    assert {row["line"] for row in report.rows} == {2, 3}


def test_side_pots_give_a_showdown_more_results():
    start = first_position(seka.Rules(), 3, (500, 25, 500))
    history = read_history("bet=50 all-in call open call", start)
    possible = [net for net in range(-200, 200) if not why_impossible(net, history, seat=0)]
    # It paid 110. The main pot is 75 and the side pot 170, and each is lost, shared or won.
    assert possible == [-110, -25, 0, 13, 60, 98, 135]


@pytest.mark.parametrize(
    ("rules", "stack"),
    [
        (seka.Rules(max_bet=20, rounds=1), None),
        (seka.Rules(rake_percent=5), "25,60,500,90"),
        (seka.Rules.load("russian", ties="split"), "200,60,500"),
    ],
)
def test_a_true_net_is_possible_wherever_the_history_stops(tmp_path, rules, stack):
    log = tmp_path / "hands.jsonl"
    seka.simulate("random", players=4, stack=stack, hands=80, seed=1, rules=rules, log=log)
    for record in map(json.loads, log.read_text().splitlines()):
        state = seka.State.of(record["dealt"], stacks=record.get("stacks"), rules=rules)
        for move in record["moves"]:
            state = state.after(move)
        text = position_of(state).history_text
        line = read_history(text, first_position(rules, 4, record.get("stacks"))).line
        for length in range(1, len(line) + 1):
            for seat, net in enumerate(record["net"]):
                assert why_impossible(net, History(line[:length], {}, ""), seat) is None


@pytest.mark.parametrize(
    "written",
    [
        "-1.000",
        "-1,000",
        "-1 000",
        "\N{MINUS SIGN}1\xa0000",
        "-1.000,00",
        "-1000.0",
        "(1,000)",
        "1000-",
    ],
)
def test_a_net_in_thousands(tmp_path, written):
    text = f"seat;cards;history;stacks;net\n1;21;fold;5.000;{written}"
    report = reviewed(tmp_path, text, rules=seka.Rules(ante=1000, max_bet=2000))
    assert report.answer.startswith("You lost 1,000 chips.")


def test_a_stack_that_may_be_in_thousands_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 2: stack: '2,500' is ambiguous"):
        reviewed(tmp_path, 'seat,cards,history,stacks\n1,21,bet fold,"2,500"')


def test_a_no_break_space_in_a_stack_separates_thousands(tmp_path):
    report = reviewed(tmp_path, "seat,cards,history,stack\n1,21,bet=100 fold,12\xa0500")
    assert net_of(report) == 10


def test_stack_and_result_are_read_and_other_columns_are_named(tmp_path):
    row = f"1,Ah Kh 7d,{SHOWDOWN},40,-30,tired"
    standard = reviewed(tmp_path, f"seat,cards,history,stacks,net,Mood\n{row}")
    other = reviewed(tmp_path, f"seat,cards,history,Stack,Result,Mood\n{row}")
    endless = reviewed(tmp_path, f"seat,cards,history,chips,net,Mood\n{row}")
    assert other.rows == standard.rows != endless.rows
    assert net_of(other) == -30
    assert "Columns not used: 'Mood'." in str(other.notes)
    assert "Columns not used: 'chips', 'Mood'." in str(endless.notes)


def test_a_result_in_words_costs_no_row(tmp_path):
    beside = reviewed(tmp_path, f"seat,cards,history,result,net\n1,21,{SHOWDOWN},won,30")
    assert net_of(beside) == 30
    assert "Columns not used: 'result'." in str(beside.notes)
    alone = reviewed(tmp_path, "seat,cards,history,result\n1,21,bet fold,won")
    assert net_of(alone) == 10
    assert "counts as empty" in str(alone.notes)


def test_the_answer_says_how_many_hands_it_covers(tmp_path):
    text = "seat,cards,history\n1,21,bet call fold\n1,Ah Kh,bet fold\n1,21,bet check"
    assert reviewed(tmp_path, text).answer.startswith(
        "You lost 20 chips in 1 of the 3 hands (2 left out)."
    )


def test_a_total_or_a_repeated_header_is_no_hand(tmp_path):
    page = "seat,cards,history,net\n1,21,bet fold,10\n"
    report = reviewed(tmp_path, page + page + "Total,,,20")
    assert report.answer.startswith("You won 20 chips.")
    assert "Line 5 holds no hand: 'Total,,,20'." in report.notes


def test_a_file_with_another_ending_is_recognised_by_its_text(tmp_path):
    assert net_of(reviewed(tmp_path, "seat\tcards\thistory\n1\t21\tbet fold", "night.txt")) == 10
    record = {"dealt": ["As Ks Qs", "Jh 8h 7d"], "moves": [{"seat": 1, "move": "fold"}]}
    log = "\n".join([json.dumps(record), "oops"])
    assert reviewed(tmp_path, log, "hands.txt", seat=1).answer.startswith(
        "You lost 10 chips in 1 of the 2 hands (1 left out)."
    )


def test_a_notebook_may_be_piped_in(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"seat,cards,history\n1,21,fold")))
    assert net_of(seka.review("-", **QUICK)) == -10


def test_a_file_is_refused_for_its_real_cause(cli):
    with zipfile.ZipFile("night.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    assert "cannot read night.xlsx as a workbook" in cli("seka review night.xlsx").error
    Path("night.xlsx").rename("night.ods")
    assert "is a workbook" in cli("seka review night.ods --against odds").error
    assert "cannot read night.txt" in cli("seka review night.txt --against odds").error
