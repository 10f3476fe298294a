"""Chances at a showdown: by enumeration, by a sweep over sets of cards, or by sampling."""
