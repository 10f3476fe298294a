"""Columns and wording that several of Seka's reports share."""

from ...layout import Column

TIES_SPLIT_NOTE = "These rules replay ties; the values here count a tie as a split pot."
CHIPS_PER_HAND = "chips per hand"
KIND_COLUMN = Column("kind", "outcome")
HOLDING_COLUMNS = (KIND_COLUMN, Column("points", "outcome", lead=" "))
