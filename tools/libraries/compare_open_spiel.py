"""Tic-tac-toe against OpenSpiel: minimax values, a policy's values, and the visits of its MCTS."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyspiel
import rloracle
from method_trial import Trial, outcome
from open_spiel.python import policy
from open_spiel.python.algorithms import (
    expected_game_score,
    get_all_states,
    mcts,
    minimax,
)

GAME = pyspiel.load_game("tic_tac_toe")


def label(state: object) -> str:
    return str(state).replace("\n", "")


def timed(name: str, work: Callable[[], Any]) -> Any:
    start = time.process_time()
    result = work()
    print(
        f"  {name}: {1000 * (time.process_time() - start):.1f} ms of processor time",
        file=sys.stderr,
    )
    return result


def agreement(agrees: object) -> str:
    return "pass" if agrees else "fail"


def alpha_beta_values() -> dict[str, float]:
    return {
        board: minimax.alpha_beta_search(GAME, state, maximizing_player_id=0)[0]
        for board, state in get_all_states.get_all_states(GAME, to_string=label).items()
    }


def minimax_values() -> str:
    ours = timed("rloracle, minimax", lambda: rloracle.search(show="minimax"))
    theirs = timed("OpenSpiel, alpha-beta at every position", alpha_beta_values)
    for_x = {
        board: value if board.count(".") % 2 else -value
        for board, value in zip(ours.labels("position"), ours.minimax_values, strict=True)
    }
    return agreement(for_x == theirs)


def uniform_value() -> str:
    ours = timed("rloracle, uniform policy", lambda: rloracle.search("uniform"))
    both = [policy.UniformRandomPolicy(GAME)] * 2
    theirs = timed(
        "OpenSpiel, policy value",
        lambda: expected_game_score.policy_value(GAME.new_initial_state(), both),
    )
    return agreement(math.isclose(theirs[0], ours.x_wins - ours.o_wins, rel_tol=1e-12))


def uniform_exploitability() -> str:
    ours = timed("rloracle, exploitability", lambda: rloracle.search("uniform").exploitability)
    theirs = timed(
        "OpenSpiel in C++, exploitability",
        lambda: pyspiel.exploitability(GAME, pyspiel.UniformRandomPolicy(GAME)),
    )
    return agreement(math.isclose(theirs, ours, rel_tol=1e-12))


class TableEvaluator(mcts.Evaluator):  # type: ignore[misc]
    """Seeded priors and values, by label."""

    def __init__(self, states: dict[str, Any]) -> None:
        draws = np.random.default_rng(0)
        self.values = {board: draws.uniform(-1, 1) for board in states}
        self.priors = {
            board: dict(zip(moves, draws.dirichlet([2] * len(moves)), strict=True))
            for board, state in states.items()
            for moves in [state.legal_actions()]
        }

    def evaluate(self, state: Any) -> list[float]:
        for_x = self.values[label(state)] * (1 - 2 * state.current_player())
        return [for_x, -for_x]

    def prior(self, state: Any) -> list[tuple[int, float]]:
        return list(self.priors[label(state)].items())


def puct_without_proofs(child: Any, parent_visits: int, constant: float) -> float:
    """OpenSpiel's own score, but for its rule that a visited end of the game gets no bonus."""
    child.outcome = None
    return float(mcts.SearchNode.puct_value(child, parent_visits, constant))


def search_visits(convention: tuple[str, ...]) -> str:
    found = get_all_states.get_all_states(GAME, include_terminals=False, to_string=label)
    evaluator = TableEvaluator(found)
    bot = mcts.MCTSBot(
        GAME, 1.25, 50, evaluator, solve=False, child_selection_fn=puct_without_proofs
    )
    visits = {
        board: {
            child.action: child.explore_count for child in bot.mcts_search(found[board]).children
        }
        for board in rloracle.positions(finished=False)[::20]
    }
    return outcome(
        rloracle.check_search(visits, evaluator.priors, evaluator.values, convention=convention)
    )


def trials() -> Iterator[Trial]:
    yield Trial("OpenSpiel alpha-beta", "minimax values of all positions", minimax_values)
    yield Trial("OpenSpiel policy value", "the uniform policy's value", uniform_value)
    yield Trial("OpenSpiel exploitability", "that of the uniform policy", uniform_exploitability)
    plus_one = "puct-parent-plus-one"
    yield Trial("OpenSpiel MCTS", "visit counts", partial(search_visits, ()), f"fail: {plus_one}")
    yield Trial("OpenSpiel MCTS", f"visit counts, {plus_one}", partial(search_visits, (plus_one,)))
