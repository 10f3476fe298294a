"""Seka's betting in one deal: whose turn it is, what they may do and what it costs."""

from math import ceil, inf

from twins.seka_rules import exact, settings

MAX_BET = 1_000_000
SIZED = ("bet", "raise", "open")


class Betting:
    """The betting of one deal. `stacks` are before the ante.

    Giving `seats`, those who are in, makes it a replay: no antes and no blinds.
    """

    def __init__(self, rules, players, seats=None, stacks=None):
        self.rules = settings(rules)
        first_deal = seats is None
        stacks = stacks or [inf] * players
        self.live = list(range(1, players + 1)) if first_deal else sorted(seats)
        self.folded, self.outshown, self.compared = [], [], set()
        self.paid = [min(self.rules["ante"], stack) if first_deal else 0 for stack in stacks]
        self.chips = [stack - paid for stack, paid in zip(stacks, self.paid, strict=True)]
        self.stake = [
            0
        ] * players  # What each seat's next amount is reduced by; only "difference" sets it.
        self.round = 1
        self.bet = 0
        self.opener = None
        self.bettor = None  # Who made the last blind, bet, raise or open,
        self.to_answer = set()  # and who has not moved since.
        self.all_blind = first_deal and self.rules["blinds"]
        self.capped = False
        self.pass_turn(0)

    @property
    def pot(self):
        return sum(self.paid)

    def with_chips(self):
        return [seat for seat in self.live if self.chips[seat - 1] > 0]

    def blind_cost(self):
        if not self.bet:
            return ceil(self.rules["ante"] * exact(self.rules["first_blind"]))
        # While every move has been a blind, the bet is double the last one.
        return ceil(self.bet // 2 * exact(self.rules["blind_growth"]))

    def rival(self):
        """Whom a show would be against; None if it would end the betting."""
        able = self.with_chips()
        return able[able.index(self.seat) - 1] if len(able) > 2 else None

    def legal(self):
        """{move: (least, most), or None where there is no amount to choose}."""
        if self.seat is None:
            return {}
        chips, showdown = self.chips[self.seat - 1], self.rules["showdown"]
        limit = self.rules["max_bet"] or MAX_BET
        most = min(limit, chips + self.stake[self.seat - 1])
        late = self.round > self.rules["rounds"]
        alone = len(self.with_chips()) == 1

        moves = {"fold": None}
        if (
            self.all_blind
            and self.round == 1
            and not alone
            and self.blind_cost() <= min(chips, limit // 2)
        ):
            moves["blind"] = None
        if most < (self.bet or self.rules["ante"]):
            moves["all-in"] = None
        elif alone:
            moves["call"] = None
        elif not self.bet:
            moves["bet"] = (self.rules["ante"], most)
        else:
            if not late or self.opener or showdown == "called":
                moves["call"] = None
            if not late and 2 * self.bet <= most:
                moves["raise"] = (2 * self.bet, most)
            if showdown == "open" and self.round >= 2 and not self.opener:
                moves["open"] = (self.bet, self.bet if late else most)
            if showdown == "pairwise" and self.round >= 2:
                moves["show"] = None
        return moves

    def play(self, move, amount=None, loser=None):
        """Make a move and return what it cost.

        `amount` is the new bet, and `loser` is whom a show puts out.
        """
        legal, seat = self.legal(), self.seat
        assert move in legal, f"seat {seat} cannot {move} in round {self.round}, only {list(legal)}"
        if legal[move]:
            least, most = legal[move]
            assert amount is not None and least <= amount <= most, (
                f"{move} {amount} is not {least} to {most}"
            )
            assert amount == int(amount), f"{move} {amount} is not whole chips"
        else:
            assert amount is None, f"{move} takes no amount"
        rival = self.rival() if move == "show" else None
        assert loser in ([seat, rival] if rival else [None]), (
            f"this {move} cannot have the loser {loser}"
        )

        sets_bet = move in ("blind", *SIZED) or (move == "all-in" and not self.bet)
        cost = 0 if move == "fold" else self.pay(move, amount)
        if sets_bet:
            self.bettor, self.to_answer = seat, set(self.live)
        self.to_answer.discard(seat)
        if out := seat if move == "fold" else loser:
            self.live.remove(out)
            (self.outshown if loser else self.folded).append(out)
        if rival:
            self.compared |= {seat, rival}
        if move == "open":
            self.opener = seat
        elif move == "raise":
            self.opener = None
        self.all_blind = self.all_blind and move == "blind"
        self.capped = self.round > self.rules["rounds"]

        if move == "show" and not rival:
            self.seat = None
        else:
            self.pass_turn(seat)
        return cost

    def pay(self, move, amount):
        place = self.seat - 1
        if move == "blind":
            cost = self.blind_cost()
            self.bet = 2 * cost
        elif move == "all-in":
            cost = self.chips[place]
            self.bet = self.bet or self.rules["ante"]
        else:
            self.bet = amount or self.bet
            cost = self.bet - self.stake[place]
        self.paid[place] += cost
        self.chips[place] -= cost
        assert self.chips[place] >= 0, f"seat {self.seat} paid more than it had"
        if self.rules["call"] == "difference":
            self.stake[place] = self.bet
        return cost

    def pass_turn(self, last):
        """Give the turn to the next seat after `last` with chips, or to None if betting is over."""
        self.seat = None
        able = self.with_chips()
        if len(self.live) == 1 or (len(able) < 2 and self.to_answer.isdisjoint(able)):
            return
        closer = self.bettor if self.rules["showdown"] == "called" else self.opener
        in_turn = sorted(self.live, key=lambda seat: seat <= last)
        following = next(seat for seat in in_turn if seat in able or seat == closer)
        if following != closer:
            self.seat = following
            if following < last:
                self.round += 1
