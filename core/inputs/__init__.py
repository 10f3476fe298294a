"""Reading what users type and save: cards, numbers, settings and files. No game is known here."""
