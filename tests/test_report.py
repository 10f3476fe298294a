"""A report in Python: printed, in Jupyter, as a data frame and as a figure."""

import io
import sys
from fractions import Fraction
from pathlib import Path

import pandas
import pytest

from cardodds import InputError, Report, batch, golf, seka


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("seka odds", seka.odds),
        ("golf strategies", golf.strategies),
        ("seka equity AhKh7d --players 2-3", lambda: seka.equity("AhKh7d", players="2-3")),
        (
            "seka compare odds caller --method exact",
            lambda: seka.compare(["odds", "caller"], method="exact"),
        ),
    ],
)
def test_str_is_the_commands_table(cli, command, call):
    cli(f"{command} -o table.txt")
    assert f"{call()}\n" == Path("table.txt").read_text(encoding="utf-8")


def test_repr_is_short():
    assert repr(golf.odds(by="kind")) == "<Report of golf odds: 5 rows, 4 columns>"
    assert str(Report(("a",), {}, [{"a": 7}])).split()[:3] == ["a", "---", "7"]


def test_jupyter_gets_a_fragment_in_which_a_users_text_stays_text(tmp_path):
    path = tmp_path / "hands.csv"
    path.write_text("<i>who,cards\n" + "<script>,AhKh7d\n" * 1001)
    report = seka.score(file=path, columns="cards")
    html = report._repr_html_()
    assert html.startswith("<div") and "DOCTYPE" not in html
    assert "<i>" not in html and html.count("&lt;script&gt;") == 1000
    assert "first 1,000 of 1,001 rows" in html
    assert len(report.rows) == 1001 and "first 1,000" not in str(report)


def test_a_data_frame_holds_the_csv(cli):
    cli("seka simulate --hands 500 --seed 1 -o rows.csv")
    frame = seka.simulate(hands=500, seed=1).to_pandas()
    pandas.testing.assert_frame_equal(frame.astype({"seed": "int64"}), pandas.read_csv("rows.csv"))


def test_gaps_and_large_seeds_keep_their_types():
    report = golf.compare(["chart", "chart", "flip"], deals=500, seed=2**64 - 1)
    frame = report.to_pandas()
    assert frame["hands_to_lead"].dtype == "Int64"
    assert frame["hands_to_lead"].isna().tolist() == [True, False, False]
    assert frame["seed"].tolist() == [2**64 - 1] * 3
    assert golf.odds(by="kind").to_pandas()["cumulative"].dtype == "float64"
    exact = seka.equity(["AhKh7d", "21+"], fractions=True).to_pandas()
    assert exact["equity"][0] == Fraction(419, 1752)
    sweep = batch({"command": "seka odds", "sweep": {"max_bet": [40, None]}}).to_pandas()
    assert sweep["max_bet"].unique().tolist() == ["40", "none"]
    assert list(Report(("a", "b"), {}).to_pandas().columns) == ["a", "b"]


def test_plot_is_the_commands_chart_and_jupyter_can_show_it(cli):
    cli("golf odds --plot a.png --plot-size 4x3 --plot-title", "$1$")
    figure = golf.odds().plot("$1$", (4, 3))
    image = io.BytesIO()
    figure.savefig(image, format="png")
    assert image.getvalue() == Path("a.png").read_bytes()
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="golf strategies have no chart"):
        golf.strategies().plot()


@pytest.mark.parametrize(
    ("module", "method", "extra"),
    [("pandas", "to_pandas", "pandas"), ("matplotlib", "plot", "plot")],
)
def test_a_missing_extra_is_named(monkeypatch, module, method, extra):
    monkeypatch.setitem(sys.modules, module, None)
    report = golf.odds()
    assert str(report) and report._repr_html_()
    with pytest.raises(InputError, match=rf"^{method}\(\) needs the '{extra}' extra: [^\n]*$"):
        getattr(report, method)()
