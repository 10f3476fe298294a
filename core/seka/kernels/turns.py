"""One deal's betting, in every lane."""

from ...engine.arrays import Array
from ...engine.choosing import choose
from ...engine.dealing import address, below, draw_all, happens
from ...engine.jit import helper, i32, i64, u8, u32
from ...engine.lanes import LANES, Block, copy, fill, pick
from ..rules import lane_betting as betting
from ..rules.lane_betting import ANY, BLIND, FOLD, MOVE_BITS, NO_MOVE, OPEN, RAISE
from ..strategy import situations
from ..strategy import tabulated as play
from ..strategy.tabulated import Map
from .block import CAPPED, MOVES_MADE, NOBODY, Log, Setup, Stakes, Strategies

BLINDING, CHOOSING, SIZING, JOINING = 1, 2, 3, 4  # purposes of random draws

_MOVE = (1 << MOVE_BITS) - 1

least_amount, most_amount = helper(betting.least_amount), helper(betting.most_amount)
follow, made_legal = helper(play.follow), helper(play.made_legal)
situation_number = helper(situations.situation_number)


@helper
def bet_out(block: Block, setup: Setup, lineup: Array, replay: int, keeps_figures: bool, log: Log) -> None:
    """Go round the table until the betting has ended in every lane."""
    players, stakes, strategies = len(lineup), setup.stakes, setup.strategies
    fill(block.bet, i32(0))
    fill(block.opener, u8(NOBODY))
    fill(block.all_blind, u8(1))
    for seat in range(players):
        fill(block.stake[seat], i32(0))
    fill(block.row[0], u32(0))
    fill(block.row[1], u32(0))
    turn, blinds = i64(0), replay == 0  # with a literal 0, numba would compile each helper twice
    while _start_turn(block, turn % players):
        round_index, seat = divmod(turn, players)
        strategy, late = lineup[seat], round_index >= stakes.rounds
        _wish(block, setup, strategy, players, turn, replay)
        blinds &= round_index == 0 and stakes.blind_costs[seat] > 0 and strategies.blind[strategy, seat] > 0
        if blinds:
            _go_blind(block, stakes.blind_costs[seat], strategies.blind[strategy, seat], turn)
        _make_move(block, stakes, seat, late)
        _update_players(block.move, u8(seat), block.strength[seat], block.left, block.opener)
        for watcher in range(min(players, 2)):
            if strategies.map_sizes[lineup[watcher]]:
                _follow_tree(block, _map(strategies, lineup[watcher]), block.row[watcher])
        if keeps_figures:
            _count_move(block, late and replay == 0)
        if len(log.move):
            copy(block.move, log.move[replay, players + turn])
            copy(block.cost, log.paid[replay, players + turn])
        turn += 1


@helper
def _start_turn(block: Block, seat: int) -> bool:
    going = u8(0)
    for i in range(LANES):
        block.betting[i] = on = u8((block.betting[i] != 0) & (block.left[i] > u8(1)) & (block.opener[i] != u8(seat)))
        block.acting[i] = u8(on & (block.strength[seat, i] != 0))
        going = u8(going | on)
    return bool(going)


@helper
def _wish(block: Block, setup: Setup, strategy: int, players: int, turn: int, replay: int) -> None:
    """What the strategy does after looking at its cards."""
    stakes, strategies = setup.stakes, setup.strategies
    round_index, seat = min(turn // players, stakes.rounds), turn % players
    groups, in_tree = u32(strategies.groups[strategy]), strategies.map_sizes[strategy] > 0
    ante, max_bet, seen, stake = i32(stakes.ante), i32(stakes.max_bet), block.seen[seat], block.stake[seat]
    if in_tree:
        for i in range(LANES):
            block.index[i] = u32(block.row[seat, i] * groups + (seen[i] >> 8))
    else:
        for i in range(LANES):
            bet, left, stands = block.bet[i], max(block.left[i], u8(2)), block.opener[i] != u8(NOBODY)
            row = situation_number(
                round_index, players, left, stands, bet, i32(bet - stake[i]), block.pot[i], ante, max_bet
            )
            block.index[i] = u32(u32(row) * groups + (seen[i] >> 8))
    choose(block, strategies.policies, strategy, address(replay, CHOOSING, turn), block.wish)
    late = round_index == stakes.rounds
    if in_tree:
        for i in range(LANES):
            must_open = late & (block.opener[i] == u8(NOBODY))
            block.wish[i] = made_legal(block.wish[i], block.bet[i] <= max_bet >> 1, must_open)
    if strategies.picks_any_amount[strategy]:
        draw_all(block, address(replay, SIZING, turn))
        for i in range(LANES):
            move, bet = i32(block.wish[i] & _MOVE), block.bet[i]
            least, most = least_amount(move, bet, ante), most_amount(move, bet, max_bet, late)
            amount = least + below(block.bits[i], most - least + 1)
            block.wish[i] = pick(block.wish[i] >> MOVE_BITS == ANY, i32(amount << MOVE_BITS | move), block.wish[i])


@helper
def _go_blind(block: Block, cost: int, chance: float, turn: int) -> None:
    """The choice comes before the cards are seen, so it overrides whatever they led to."""
    draw_all(block, address(0, BLINDING, turn))
    for i in range(LANES):
        blind = (block.all_blind[i] != 0) & happens(block.bits[i], chance)
        block.all_blind[i] = blind
        block.wish[i] = pick(blind, i32(2 * cost << MOVE_BITS | BLIND), block.wish[i])


@helper
def _make_move(block: Block, stakes: Stakes, seat: int, late: bool) -> None:
    ante, max_bet, paid, stake = i32(stakes.ante), i32(stakes.max_bet), block.paid[seat], block.stake[seat]
    for i in range(LANES):
        move, bet = pick(block.acting[i] != 0, i32(block.wish[i] & _MOVE), i32(NO_MOVE)), block.bet[i]
        least, most = i32(least_amount(move, bet, ante)), i32(most_amount(move, bet, max_bet, late))
        amount = min(max(i32(block.wish[i] >> MOVE_BITS), least), most)
        price = pick(move == i32(BLIND), i32(amount >> 1), i32(amount - stake[i]))
        cost = pick(move > i32(FOLD), price, i32(0))
        block.move[i], block.cost[i], block.bet[i] = move, cost, pick(move > i32(FOLD), amount, bet)
        block.pot[i] += cost
        paid[i] += cost
    if stakes.pays_difference:
        for i in range(LANES):
            stake[i] = pick(block.move[i] > u8(FOLD), block.bet[i], stake[i])
    if stakes.house.share.numerator:
        note_payment(block, seat)


@helper
def note_payment(block: Block, seat: int) -> None:
    for i in range(LANES):
        block.last_payer[i] = pick(block.cost[i] > 0, u8(seat), block.last_payer[i])
        block.last_payment[i] = pick(block.cost[i] > 0, block.cost[i], block.last_payment[i])


@helper
def _update_players(move: Array, seat: int, strength: Array, left: Array, opener: Array) -> None:
    for i in range(LANES):
        folds = move[i] == u8(FOLD)
        strength[i] = pick(folds, u8(0), strength[i])
        left[i] -= folds
        opener[i] = pick(move[i] == u8(OPEN), seat, pick(move[i] == u8(RAISE), u8(NOBODY), opener[i]))


@helper
def _map(strategies: Strategies, strategy: int) -> Map:
    start = strategies.map_start[strategy]
    return Map(strategies.map_sizes[strategy], strategies.map_limit[start:], strategies.map_next_row[start:])


@helper
def _follow_tree(block: Block, tree: Map, row: Array) -> None:
    for i in range(LANES):
        row[i] = follow(tree, row[i], block.move[i], block.bet[i])


@helper
def _count_move(block: Block, past_the_cap: bool) -> None:
    for i in range(LANES):
        block.figures[MOVES_MADE, i] += block.acting[i]
        block.figures[CAPPED, i] |= block.acting[i] & past_the_cap
