"""The rows of a CSV log, made plainly from the records of a JSON log."""

from . import golf, seka


def _rows(record, own_cells):
    """Yield a dictionary for each player, ending in the game's `own_cells(seat)`."""
    players = record.get("players", range(1, len(record["dealt"]) + 1))
    for player in sorted(players):
        seat = players.index(player)
        dealt = " ".join(record["dealt"][seat])
        cells = {"hand": record["hand"], "player": player, "seat": seat + 1, "dealt": dealt}
        yield cells | own_cells(seat)


def golf_rows(record, rules):
    final = [list(cards) for cards in record["dealt"]]
    top = record["top"]
    for move in record["moves"]:
        cards = final[move["seat"] - 1]
        slot = move["slot"] - 1
        offered = move.get("drawn", top)
        top = offered
        if move["move"] in ("take", "keep"):
            top = cards[slot]
            cards[slot] = offered

    def own_cells(seat):
        cells = {"final": " ".join(final[seat]), "score": golf.score(final[seat], rules)}
        if "match" in record:
            cells["match"] = record["match"]
        return cells

    return _rows(record, own_cells)


def seka_rows(record, rules):
    def own_cells(seat):
        kind, points = seka.holding(record["dealt"][seat], rules)
        cells = {"kind": kind, "points": points, "net": record["net"][seat]}
        if "stacks" in record:
            cells["stack"] = record["stacks"][seat]
        if "session" in record:
            cells["session"] = record["session"]
        if "rebuys" in record:
            cells["rebuys"] = record["rebuys"][seat]
        return cells

    return _rows(record, own_cells)
