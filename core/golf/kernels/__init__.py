"""Golf, compiled."""
