"""Encodings, and reading a file in blocks."""

import pytest

from cardodds import InputError, seka

HANDS = ["Ah Kh 7d", "Tc 9c 6c", "Qs Qd Qc"]


def write(folder, text, encoding="utf-8", newline="\n"):
    (folder / "hands.csv").write_text(text, encoding, newline=newline)
    return folder / "hands.csv"


@pytest.mark.parametrize("name", ["Яна", "Іван", "Анна Петрова", "№1"])
def test_a_guessed_encoding_is_named_and_utf_8_is_no_guess(tmp_path, name):
    text = f"name,cards\n{name},Ah Kh 7d\n"
    for saved_as, named, guesses in [
        ("cp1251", None, 1),
        ("cp1251", "cp1251", 0),
        ("utf-8", None, 0),
    ]:
        report = seka.score(file=write(tmp_path, text, saved_as), encoding=named)
        assert report.rows[0]["name"] == name
        assert str(report.notes).count("Windows-1251, a guess; --encoding") == guesses


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8"])
def test_the_only_cyrillic_may_be_in_the_cards(tmp_path, encoding):
    path = write(tmp_path, "name,cards\nAnn,10т 9т 6т\n", encoding)
    assert seka.score(file=path).rows[0]["cards"] == "Tc 9c 6c"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_must_be_named(tmp_path, encoding):
    path = write(tmp_path, "\n".join(HANDS), encoding)
    with pytest.raises(InputError, match=r"line 1: not UTF-8 text.*--encoding"):
        seka.score(file=path)
    assert [row["cards"] for row in seka.score(file=path, encoding=encoding).rows] == HANDS


def test_a_named_encoding(cli, tmp_path):
    path = write(tmp_path, "name,cards\nJosé Müller,Ah Kh 7d\n", "cp1252")
    assert seka.score(file=path, encoding="cp1252").rows[0]["name"] == "José Müller"
    write(tmp_path, "имя;карты\nОля;Тч Кч 7б\n", "koi8-r")
    (row,) = cli("seka score --file hands.csv --encoding koi8-r --format csv").rows
    assert (row["cards"], row["имя"]) == ("Ah Kh 7d", "Оля")
    assert "line 1: not UTF-8 text" in cli("seka equity --file hands.csv --encoding utf-8").error
    for unusable in ("koi9", "hex", "rot13", "idna", "utf-16"):
        assert "encoding" in cli("seka score --file hands.csv --encoding", unusable).error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_long_file_is_read_across_its_blocks(tmp_path, encoding, shift):
    text = "cards,who" + "o" * shift + "\n" + ("A♥ K♥ 7♦," + "Я😀♥" * 300 + "\n") * 150
    rows = seka.score(file=write(tmp_path, text, encoding, "\r\n")).rows
    assert [list(row.values())[-1] for row in rows] == ["Я😀♥" * 300] * 150


@pytest.mark.parametrize("start", [2**17, 2**18 - 1, 2**18, 2**19 + 5])
def test_the_first_letter_that_is_not_ascii_may_come_late(tmp_path, start):
    rows = "cards,name\n" + f"AhKh7d,{'a' * 992}\n" * (start // 1000 - 1)
    last = "AhKh7d," + "a" * (start - len(rows) - 15) + "\nQsQdQc,Олександр Петренко\n"
    assert seka.score(file=write(tmp_path, rows + last)).rows[-1]["name"] == "Олександр Петренко"


def test_a_code_page_that_shows_only_after_the_first_block_must_be_named(tmp_path):
    text = "cards,name\n" + f"AhKh7d,{'a' * 992}\n" * 300 + "QsQdQc,Оля\n"
    path = write(tmp_path, text, "cp1251")
    with pytest.raises(InputError, match=r"line 302: not UTF-8 text.*--encoding"):
        seka.score(file=path)
    assert seka.score(file=path, encoding="cp1251").rows[-1]["name"] == "Оля"
