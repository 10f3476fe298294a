"""Columns that several of Seka's reports share."""

from ...layout import Column

CHIPS_A_HAND = "chips a hand"
KIND = Column("kind", "outcome")
HOLDING = (KIND, Column("points", "outcome", lead=" "))
