"""The compiled Golf simulator."""
