"""Tic-tac-toe, PUCT and self-play from their definitions, sharing nothing with the product."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations

EMPTY = "........."
MAGIC_SQUARE = (2, 7, 6, 9, 5, 1, 4, 3, 8)  # three cells are in a row if they sum to 15


def mover(board):
    return "xo"[board.count("x") - board.count("o")]


@cache
def result(board):
    """For x; None while play goes on."""
    for side, outcome in (("x", 1), ("o", -1)):
        held = [number for number, mark in zip(MAGIC_SQUARE, board, strict=True) if mark == side]
        if 15 in map(sum, combinations(held, 3)):
            return outcome
    return None if "." in board else 0


def sign(board):
    return 1 if mover(board) == "x" else -1


@cache
def children(board):
    cells = [k for k in range(9) if board[k] == "." and result(board) is None]
    return {k: board[:k] + mover(board) + board[k + 1 :] for k in cells}


@cache
def boards():
    found = [EMPTY]
    for marks in range(9):
        level = [board for board in found if board.count(".") == 9 - marks]
        found += sorted({child for board in level for child in children(board).values()})
    return found


def unfinished():
    return [board for board in boards() if children(board)]


@cache
def x_can_force(board, least):
    if result(board) is not None:
        return result(board) >= least
    quantifier = any if mover(board) == "x" else all
    return quantifier(x_can_force(child, least) for child in children(board).values())


def minimax(board):
    return sign(board) * (x_can_force(board, 1) + x_can_force(board, 0) - 1)


def optimal_moves(board):
    return [k for k, child in children(board).items() if -minimax(child) == minimax(board)]


def in_proportion(weights):
    return {k: Fraction(weight) / sum(weights.values()) for k, weight in weights.items() if weight}


def uniform(board):
    return in_proportion(dict.fromkeys(children(board), 1))


def perfect(board):
    return in_proportion(dict.fromkeys(optimal_moves(board), 1))


def ends(policy, start):
    """The chances of a win for x, a win for o and a draw, carried forward from the start."""
    reach, chances = {start: 1}, {1: 0, -1: 0, 0: 0}
    for board in boards():
        if board in reach and result(board) is not None:
            chances[result(board)] += reach[board]
        elif board in reach:
            for k, share in policy(board).items():
                child = children(board)[k]
                reach[child] = reach.get(child, 0) + reach[board] * share
    return list(chances.values())


def best_response(policy, side, start):
    """In sequence form: each end is weighted by the opponent's chance of allowing it."""
    policy = cache(policy)

    @cache
    def weighted(board, chance):
        if result(board) is not None:
            return chance * result(board) * (1 if side == "x" else -1)
        after = children(board)
        if mover(board) == side:
            return max(weighted(child, chance) for child in after.values())
        return sum(weighted(after[k], chance * share) for k, share in policy(board).items())

    return weighted(start, Fraction(1))


def by_prior(tied, priors):
    return max(tied, key=priors.get)


def visits(root, simulations, policy, value, wrong="", break_tie=by_prior, number=float):
    """By cell. Totals are kept for x. `wrong` seeds faults and conventions."""
    tree = {}

    def scores(board, priors, counts, totals):
        view = sign(root) if "root-player" in wrong else sign(board)
        view *= -1 if "opposite" in wrong else 1
        visited = sum(counts.values())
        parent = visited + ("plus-one" in wrong)
        own = number(value(board))
        unvisited = {
            "parent-value": own,
            "parent-mean": (own + view * sum(totals.values())) / (visited + 1),
            "loss": -1,
            "infinite": math.inf,
        }.get(wrong.rpartition("puct-unvisited:")[2], 0)
        weight = number(1.25) * number(parent) ** number(0.5)
        return {
            k: (view * totals[k] / (1 if "total-for" in wrong else n) if n else unvisited)
            + weight * priors[k] / (1 + n)
            for k, n in counts.items()
        }

    def simulate(board, path):
        if result(board) is not None:
            return number(result(board) * (-1 if wrong.endswith(":rewards") else 1))
        key = board if "transpositions" in wrong else path
        if key not in tree:
            shares = policy(board)
            priors = {k: Fraction(shares.get(k, 0)) for k in children(board)}
            priors = {k: number(p.numerator) / p.denominator for k, p in priors.items()}
            tree[key] = priors, dict.fromkeys(priors, 0), dict.fromkeys(priors, 0)
            return number(value(board)) * sign(board) * (-1 if ":leaf" in wrong else 1)
        priors, counts, totals = tree[key]
        by_move = scores(board, priors, counts, totals)
        least = max(by_move.values()) - number(1e-12)
        move = break_tie([k for k, score in by_move.items() if score >= least], priors)
        for_x = simulate(children(board)[move], (*path, move))
        counts[move] += 1
        totals[move] += for_x
        return for_x

    for _ in range(simulations + 1):
        simulate(root, ())
    return [next(iter(tree.values()))[1].get(k, 0) for k in range(9)]


def philox_uniforms(seed, run):
    """The first sixteen of a stream: four blocks of Philox4x64-10, read from the end."""
    words, size = [], 2**64
    for block in range(4):
        a, b, c, d, first, second = block, 0, 0, 0, seed, run
        for _ in range(10):
            high_a, low_a = divmod(0xD2E7470EE14C6C93 * a, size)
            high_c, low_c = divmod(0xCA5A826395121157 * c, size)
            a, b, c, d = high_c ^ b ^ first, low_c, high_a ^ d ^ second, low_a
            first, second = (
                (first + 0x9E3779B97F4A7C15) % size,
                (second + 0xBB67AE8584CAA73B) % size,
            )
        words += [a, b, c, d]
    return [(word >> 11) / 2**53 for word in reversed(words)]


def self_play(games, seed):
    """The policy and the values, as functions."""
    logits = {board: dict.fromkeys(children(board), 0.0) for board in unfinished()}
    values = dict.fromkeys(boards(), 0.0)

    def chances(board):
        total = sum(map(math.exp, logits[board].values()))
        return {k: math.exp(logit) / total for k, logit in logits[board].items()}

    for game in range(games):
        board, taken = EMPTY, {}
        first, *draws = philox_uniforms(seed, game)
        for turn, draw in enumerate(draws):
            if result(board) is not None:
                break
            if turn < int(8 * first):
                after = list(children(board).values())
                board = after[int(draw * len(after))]
            else:
                shares = chances(board)
                below = (k for k in shares if draw < sum(p for j, p in shares.items() if j <= k))
                taken[board] = next(below)
                board = children(board)[taken[board]]
        for earlier, move in taken.items():
            advantage = result(board) * sign(earlier) - values[earlier]
            for k, chance in chances(earlier).items():
                logits[earlier][k] += advantage * ((k == move) - chance) / 10
            values[earlier] += advantage / 10

    @cache
    def policy(board):
        return in_proportion({k: math.ceil(1000 * p - 1e-6) for k, p in chances(board).items()})

    return policy, lambda board: round(values[board] * 1000) / 1000
