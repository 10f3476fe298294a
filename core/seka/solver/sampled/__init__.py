"""The sampled algorithm, for any table."""
