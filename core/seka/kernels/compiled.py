"""The rules, for kernels: importing this lets them call the plain functions on a HAND record."""

from dataclasses import fields

import numpy as np

from ...engine.jit import share
from ..rules import betting, pots, situations
from ..rules.hand import Hand
from ..rules.settings import MOST_PLAYERS
from ..strategy import choices

HAND = np.dtype([(each.name, np.int64, () if each.type is int else (MOST_PLAYERS,)) for each in fields(Hand)])

share(betting, pots, situations, choices)
