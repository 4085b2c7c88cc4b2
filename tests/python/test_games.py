"""Tic-tac-toe from Python: policies in every form, the game as a model, and the check."""

from fractions import Fraction

import numpy as np
import pytest
import rloracle

LEGAL = rloracle.Model("tic-tac-toe:opponent=none").available
ROWS = {label: row for row, label in enumerate(rloracle.positions())}


def softmax_table(dtype):
    weights = np.exp(np.random.default_rng(0).normal(size=LEGAL.shape).astype(dtype)) * LEGAL
    return weights / np.maximum(weights.sum(1, keepdims=True), dtype(1e-30))


def uniform(label):
    empty = np.array([mark == "." for mark in label], np.float32)
    return empty / empty.sum()


def test_every_form_of_the_uniform_policy_is_read_exactly():
    def by_move(label):
        return {k: share for k, share in enumerate(uniform(label)) if share}

    table = np.array([uniform(x) if "." in x else np.full(9, np.nan, "f4") for x in ROWS])
    listed = {label: by_move(label) for label in rloracle.positions(finished=False)}
    for policy in ("uniform", uniform, by_move, table, listed):
        truth = rloracle.search(policy)
        assert truth.fractions("best_response_x") == Fraction(191, 192)
        assert truth.fractions("best_response_o") == Fraction(874, 945)


def test_a_float32_softmax_is_taken_as_nearly_itself():
    single, double = (rloracle.search(softmax_table(t)) for t in (np.float32, np.float64))
    assert single.exploitability == pytest.approx(double.exploitability, abs=1e-6)


def test_a_function_may_give_the_move():
    assert rloracle.search(lambda label: label.index(".")).exploitability == 1


def test_the_game_against_any_opponent_is_a_model():
    opponent = softmax_table(np.float32)
    model = rloracle.game_against(opponent, side="o")
    assert model.states == rloracle.Model("tic-tac-toe:side=o").states
    solved = rloracle.solve(model, policy="optimal", digits=20)
    assert pytest.approx(rloracle.search(opponent).best_response_o, abs=1e-15) == solved.J


def test_the_learned_tables_feed_the_same_search():
    trained = rloracle.search(self_play=500, simulations=[6], show=["policy", "values"])
    again = rloracle.search(
        np.nan_to_num(trained.probabilities), trained.position_values, simulations=6
    )
    assert again.fractions("search_exploitability") == trained.fractions("search_exploitability")


def float32_search(root, priors, values, simulations, flip=-1):
    """With running means, statistics by position, and argmax for ties."""
    tables = {}

    def visit(board):
        row = ROWS[board]
        if not LEGAL[row].any():
            return np.float32(ENDS[row])
        if board not in tables:
            tables[board] = np.zeros((2, 9), np.float32)
            return values[row]
        n, q = tables[board]
        scores = q + np.float32(1.25) * priors[row] * np.sqrt(n.sum()) / (1 + n)
        k = np.where(LEGAL[row], scores, -np.inf).argmax()
        value = flip * visit(board[:k] + "ox"[board.count(".") % 2] + board[k + 1 :])
        n[k] += 1
        q[k] += (value - q[k]) / n[k]
        return value

    for _ in range(simulations + 1):
        visit(root)
    return tables[root][0]


ENDS = rloracle.search(show="minimax").minimax_values


@pytest.mark.parametrize(("flip", "cause"), [(-1, None), (1, "mcts-wrong-perspective")])
def test_a_search_in_float32_is_judged(flip, cause):
    priors = softmax_table(np.float32)
    values = np.random.default_rng(1).uniform(-1, 1, len(ROWS)).astype(np.float32)
    roots = rloracle.positions(finished=False)[::50]
    visits = {root: float32_search(root, priors, values, 40, flip) for root in roots}
    report = rloracle.check_search(visits, priors, values, convention="mcts-transpositions")
    assert (report.verdict, report.cause) == ("fail" if cause else "pass", cause), report


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"policy": np.ones((4520, 9))}, "5478, 9"),
        ({"policy": lambda label: np.full(9, 1 / 9)}, "not available"),
        ({"policy": lambda label: [1]}, "give 9"),
        ({"policy": lambda label: 9}, "0 to 8"),
        ({"values": {".........": 0}}, "omits"),
        ({"values": lambda label: np.nan, "simulations": 1}, "nan"),
    ],
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(rloracle.InputError, match=message):
        rloracle.search(**given)
