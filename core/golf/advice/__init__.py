"""What each move of a Golf decision is worth, for `advise`, `review` and `play`."""
