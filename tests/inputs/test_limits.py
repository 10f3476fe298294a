"""Files that are too deep or too long are refused by name, and the largest real ones are not."""

import json

import pytest

from cardodds import InputError, batch, seka, stored


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("a" + ".a" * 3000 + " = 1", "deeper than the limit of 20"),
        ("[a" + ' . "b"' * 20_000 + "]", "deeper than the limit of 20"),
        ("ante = " + "[" * 100 + "]" * 100, "deeper than the limit of 20"),
        ("ante = " + "{a=" * 5000, "deeper than the limit of 20"),
        ("ante = 0x" + "f" * 9000, "limit of 1e300"),
        ("ante = " + "9" * 9000, "limit of 1e300"),
        ("[sweep]\nx = [1, 1e999]", "limit of 1e300"),
        ("[sweep]\nx = [-1e9999999999999999999999]", "limit of 1e300"),
        ("ante = [" + "1," * 400_000 + "]", "limit of 250,000 commas"),
        ("#" * 1_000_001, "limit of 1,000,000 characters"),
    ],
    ids=lambda value: value[:16],
)
def test_toml(tmp_path, text, limit):
    (tmp_path / "file.toml").write_text(text)
    for read in (seka.Rules.load, batch):
        with pytest.raises(InputError, match=limit):
            read(tmp_path / "file.toml")


@pytest.mark.parametrize(
    ("start", "piece", "message"),
    [
        ("[", "{},", "limit of .* lists and objects"),
        ("[", "1.5,", "is not a cardodds solved strategy"),
        ('{"kind": "cardodds solved strategy", "x": [', "{},", "limit of .* lists and objects"),
        ('{"kind": "cardodds solved strategy", "x": [', '"",', "limit of 10,000,000 values"),
    ],
)
def test_long_json_is_refused_unparsed(tmp_path, monkeypatch, start, piece, message):
    (tmp_path / "x.json").write_text(start + piece * 4_000_000)
    monkeypatch.delattr(json, "loads")
    with pytest.raises(InputError, match=message):
        stored.load(tmp_path / "x.json", "solved strategy", 1)


@pytest.mark.parametrize(
    ("kind", "content", "most"),
    [
        (
            "solved strategy",
            {str(node): [0] * 100 for node in range(750)},
            stored.MAX_VALUES // 100,
        ),
        ("checkpoint", {"tally": [[0, 0]] * 500_000}, stored.MAX_FILE_SIZE),
    ],
    ids=["a hundredth of the largest tree", "the densest tally"],
)
def test_real_files_fit_the_limits(tmp_path, kind, content, most):
    stored.save(tmp_path / "x.json", kind, 1, content)
    assert stored.load(tmp_path / "x.json", kind, 1, most).items() >= content.items()
