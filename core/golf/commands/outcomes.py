"""`golf.outcomes`: the hands of a `simulate`, as NumPy arrays."""

from ...game.outcomes import outcomes_of
from .simulate import simulate

outcomes = outcomes_of(
    simulate,
    """Play the hands that `simulate` would with these arguments, and return them as NumPy arrays.

    There is a row for each hand and player, as in a CSV log, and `pandas.DataFrame` takes the
    result. The columns are hand, player, seat, dealt, final and score, and for matches also match.
    """,
)
