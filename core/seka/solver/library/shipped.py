"""Finding and loading the shipped solutions that serve a table."""

import json
import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ....errors import InputError
from ...rules.moves import BLIND, Move
from ...rules.position import Position
from ...rules.settings import Rules
from ...strategy.joining import share_after_rake
from ..best_response.exploitability import EXACT, SAMPLE, SeatExploitability
from ..blueprints import Blueprint
from ..storage import blueprint_files
from ..storage.archive import require
from .scaling import scaled

FOLDER = Path(__file__).parent / "solutions"
FIGURES = "figures.json"  # by entry: the fields of a SeatExploitability for each seat
MAX_PLAYERS = 6

# A preset's solutions serve within these limits. docs/expert.md has what that costs.
MAX_RAKE_PERCENT = 10
# With a small ante, rounding to whole chips moves the bet sizes too far, unless it is a round one.
_ROUND_ANTE = 5
_LARGE_ANTE = 20
_MAX_BLIND_RATIO = 1.07  # of a real blind to the solved one in proportion


class Entry(NamedTuple):
    """One file of the library: a preset's subgames for just so many players."""

    preset: str
    players: int

    @property
    def name(self) -> str:
        """Return its name, such as "classic-6"."""
        return f"{self.preset}-{self.players}"

    def path(self, folder: Path | None = None) -> Path:
        """Return where its file is, in the package or in another folder."""
        return (folder or FOLDER) / f"{self.name}.npz"

    def read(self, folder: Path | None = None) -> Blueprint:
        """Return its blueprint, from the package or from another folder."""
        path = self.path(folder)
        return blueprint_files.read(path, self._asdict(), _complaint(f"solution {path}"))

    def figures(self) -> list[SeatExploitability]:
        """Return what was measured of each seat, at the preset's own stakes and with no rake."""
        path = FOLDER / FIGURES
        try:
            seats = [
                SeatExploitability(**seat) for seat in json.loads(path.read_bytes())[self.name]
            ]
            require(len(seats) == self.players)
            for method, *numbers in seats:
                require(method in (EXACT, SAMPLE) and all(map(math.isfinite, numbers)))
        except (OSError, ValueError, LookupError, TypeError):
            raise InputError(_complaint(f"table of figures {path}")) from None
        return seats


def _complaint(file: str) -> str:
    return f"expert's {file} is missing or damaged; reinstall cardodds to restore it"


@lru_cache(maxsize=256)
def preset_serving(rules: Rules) -> str | None:
    """Return the preset whose solutions serve these rules, if there is one."""
    if rules.rake_percent > MAX_RAKE_PERCENT:
        return None
    if rules.ante < _LARGE_ANTE and rules.ante % _ROUND_ANTE:
        return None
    for name in Rules.presets:
        preset = Rules.load(name)
        if rules.largest_bet * preset.ante != preset.largest_bet * rules.ante or not rules.max_bet:
            continue
        unimportant = ["ante", "max_bet", "rake_percent", "rake_cap"]
        if preset.ties == "split":
            unimportant.append("buy_in")
        if Rules.load(rules, **{key: getattr(preset, key) for key in unimportant}) == preset:
            return name if _has_blinds_in_proportion(rules, preset) else None
    return None


def _has_blinds_in_proportion(rules: Rules, preset: Rules) -> bool:
    """Return whether no blind is much larger than the preset's, in antes.

    Blinds are rounded up to whole chips. After a larger one, the solution's own bets would be
    illegal, and it would take itself to have made other ones.
    """
    pairs = zip(_blinds_in_antes(rules), _blinds_in_antes(preset))
    return all(blind <= _MAX_BLIND_RATIO * solved for blind, solved in pairs)


def _blinds_in_antes(rules: Rules) -> Iterator[float]:
    position = Position.start(rules, MAX_PLAYERS)
    while position.may_blind:
        yield position.hand.blind / rules.ante
        position = position.after(Move(BLIND))


def shipped_figures(rules: Rules, players: int) -> list[SeatExploitability] | None:
    """Return the figures of a shipped table by seat, or None if the ante or a rake changes them."""
    preset = preset_serving(rules)
    if preset is None or rules.rake_percent or rules.ante != Rules.load(preset).ante:
        return None
    return Entry(preset, players).figures()


def largest_shipped_table(rules: Rules) -> int:
    """Return up to how many players the library serves these rules: 1 if it does not."""
    return MAX_PLAYERS if preset_serving(rules) else 1


# One preset's files are kept, as every cell of a sweep of the rake or the ante needs the same ones.
_read_once = lru_cache(maxsize=MAX_PLAYERS - 1)(Entry.read)


def shipped_blueprints(rules: Rules, players: int) -> list[Blueprint]:
    """Return the blueprints from two players up to so many, as far as the library has them."""
    preset = preset_serving(rules)
    if preset is None:
        return []
    blueprints = []
    for dealt_in in range(2, min(players, MAX_PLAYERS) + 1):
        blueprint = _read_once(Entry(preset, dealt_in), FOLDER)
        roots = blueprint.tree.roots.copy()
        roots["worth"] *= share_after_rake(rules)  # of a place in a replay
        raked = blueprint._replace(tree=blueprint.tree._replace(roots=roots))
        blueprints.append(scaled(raked, Rules.load(preset), rules))
    return blueprints
