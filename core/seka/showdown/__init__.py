"""Chances at a showdown: by enumeration, by a sieve over sets of cards, or by sampling."""
