"""What each move of a decision is worth, for `advise` and `review`."""
