"""How closely, and for how long, a game is solved."""

from ...inputs.validators import Validator, number_between
from ..rules.settings import MAX_BET

DEFAULT_TOLERANCE = 0.01
MAX_ITERATIONS = 200_000
TOLERANCE = Validator(
    "a number of chips from 1e-06 up, such as 0.01", number_between(1e-6, MAX_BET).convert
)
