"""Columns and words that several of Seka's reports share."""

from ...layout import Column

TIES_SPLIT = "These rules replay ties; the values here count a tie as a split pot."
CHIPS_A_HAND = "chips a hand"
KIND = Column("kind", "outcome")
HOLDING = (KIND, Column("points", "outcome", lead=" "))
