"""Best responses to a fixed strategy, and its exploitability."""
