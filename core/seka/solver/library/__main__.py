"""Make the library again from the source: `python -m cardodds.seka.solver.library FOLDER`."""

import json
from pathlib import Path
from statistics import fmean

import click

from ....files import atomic_write
from ....report import Report
from ....runs.run import open_run
from ...rules.settings import Rules
from .making import make_entry
from .measuring import measure_entry
from .shipped import FIGURES, MAX_PLAYERS, Entry


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--rules", "presets", multiple=True, type=click.Choice(list(Rules.presets)))
@click.option("--players", type=click.IntRange(2, MAX_PLAYERS), default=MAX_PLAYERS)
@click.option("--threads", type=click.IntRange(1))
def main(folder: Path, presets: tuple[str, ...], players: int, threads: int | None) -> None:
    """Solve and measure the presets for two up to so many players, and write them into FOLDER.

    What the folder already holds is kept, so an interrupted run goes on where it stopped.
    """
    folder.mkdir(parents=True, exist_ok=True)
    figures_path = folder / FIGURES
    figures = json.loads(figures_path.read_bytes()) if figures_path.exists() else {}
    for preset in presets or Rules.presets:
        for entry in (Entry(preset, size) for size in range(2, players + 1)):
            if not entry.path(folder).exists():
                make_entry(entry, folder, threads)
                figures.pop(entry.name, None)
            if entry.name not in figures:
                with open_run(Report((), {}), {}, {"seed": 0, "threads": threads}) as run:
                    seats = measure_entry(entry, folder, run)
                figures[entry.name] = [seat._asdict() for seat in seats]
                with atomic_write(figures_path) as file:
                    file.write(json.dumps(figures, indent=1, sort_keys=True).encode() + b"\n")
            gain = fmean(seat["gain"] for seat in figures[entry.name])
            click.echo(f"{entry.name}: a best response gains {gain:.2f} chips per hand")


if __name__ == "__main__":
    main()
