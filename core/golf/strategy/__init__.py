"""Golf's strategies."""
