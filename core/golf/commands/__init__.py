"""Golf's commands."""
