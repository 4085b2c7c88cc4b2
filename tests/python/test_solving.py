import concurrent.futures
import json
import multiprocessing
import pickle
import warnings
from fractions import Fraction

import numpy as np
import pytest
import rloracle
from rloracle import Model

ROWS = [
    ("fresh", "work", "tired", Fraction(2, 3), 2),
    ("fresh", "work", "fresh", "1/3", 2),
    ("fresh", "rest", "fresh", 1, 0),
    ("tired", "rest", "fresh", 1.0, 0),
    ("tired", "quit", "home", 1, 1, True),
]
# Working when fresh and resting when tired, at γ = 9/10: t = γf and f = 2 + γ(2t + f)/3.
WORKING = [Fraction(25, 2), Fraction(45, 4), 0]
NAN = np.nan


@pytest.fixture
def worker():
    return Model.from_rows(ROWS)


def test_optimal_control_as_arrays_and_fractions(worker):
    solution = rloracle.solve(worker, gamma=0.9, policy="optimal", start="tired")
    assert (worker.states, worker.actions) == (("fresh", "tired", "home"), ("work", "rest", "quit"))
    assert solution.fractions().tolist() == WORKING
    assert solution.fractions("q")[1].tolist() == [None, Fraction(45, 4), 1]
    np.testing.assert_array_equal(solution.q, [[12.5, 11.25, NAN], [NAN, 11.25, 1], [NAN] * 3])
    assert (solution.J, solution.digits, solution.loss_bound) == (11.25, None, 0)
    assert solution.policy.tolist() == [0, 1, -1]
    assert np.argwhere(solution.optimal_actions).tolist() == [[0, 0], [1, 1]]


@pytest.mark.parametrize("gamma", [0.9, np.float32(0.9), np.array(0.9), "9/10", Fraction(9, 10)])
@pytest.mark.parametrize(
    "policy",
    [
        [0, 1, -1],
        [0, 1, None],
        ["work", "rest", None],
        {"fresh": "work", "tired": {"rest": 1.0, "quit": 0}},
        np.array([[1, 0, 0], [0, 1, 0], [NAN] * 3], dtype=np.float32),
    ],
)
def test_every_spelling_asks_the_same_question(worker, gamma, policy):
    assert rloracle.solve(worker, gamma=gamma, policy=policy).fractions().tolist() == WORKING


def test_starts_and_policies_from_files_arrays_and_dicts(worker, tmp_path):
    (policy := tmp_path / "policy.csv").write_text("state,action\nfresh,work\ntired,rest\n")
    (file := tmp_path / "start.csv").write_text("state,probability\nfresh,1/3\ntired,2/3\n")
    for start in (file, str(file), [1 / 3, 2 / 3, 0], {"fresh": "1/3", "tired": 2 / 3}):
        solution = rloracle.solve(worker, gamma=0.9, policy=policy, start=start)
        assert solution.fractions("J") == (WORKING[0] + 2 * WORKING[1]) / 3


def test_bounds_hold_the_truth(worker):
    solution = rloracle.solve(worker, gamma="6/7", policy=[0, 1, 0], digits=40)
    lower, upper = solution.bounds()
    truth = 2 / (1 - Fraction(2, 7) - Fraction(2, 3) * Fraction(36, 49))
    assert lower[0] <= truth <= upper[0] <= lower[0] + truth / 10**40
    with pytest.raises(rloracle.DomainError, match="40 proven digits"):
        solution.fractions()


def test_fractions_pass_pythons_limit_on_digits_both_ways():
    gamma = Fraction(3**20_000, 2**32_000)
    loop = Model.from_rows([(0, 0, 0, 1, gamma)])
    assert rloracle.solve(loop, gamma=gamma, exact=True).fractions()[0] == gamma / (1 - gamma)


@pytest.mark.parametrize(
    "case, options",
    [
        ("six-cell", {"show": "v,q,advantage,occupancy,J,gradient,natural_gradient"}),
        ("FrozenLake-v1", {"policy": "optimal", "horizon": 100}),
        ("access-control", {"policy": "optimal"}),
    ],
)
def test_results_and_text_are_the_command_lines(program, case, options):
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    solution, printed = rloracle.solve(case, **options), program("solve", case, *words, "--json")
    assert len(solution.quantities) >= 2
    for name in solution.quantities:
        np.testing.assert_array_equal(solution[name], np.array(printed[name]["float"], dtype=float))
    assert str(solution) + "\n" == program("solve", case, *words).stdout


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"gamma": None}, rloracle.InputError, "states no discount"),
        ({"gamma": 1.5}, rloracle.InputError, "from 0 to 1"),
        ({"gamma": NAN}, rloracle.InputError, "gamma"),
        ({"gamma": 1, "policy": "optimal"}, rloracle.DomainError, "infinite"),
        ({"horizon": 0}, rloracle.InputError, "whole number"),
        ({"threads": 0}, rloracle.InputError, "threads"),
        ({"show": ["v", "w"]}, rloracle.InputError, "'w' is not a quantity"),
        ({"policy": "best"}, rloracle.InputError, "no policy or file"),
        ({"policy": [0, 0, 0]}, rloracle.InputError, "'work' is not available in state 'tired'"),
        ({"policy": [0, -1, 0]}, rloracle.InputError, "no action -1"),
        ({"policy": [0.0, 1.0, 0.0]}, rloracle.InputError, "integer indices"),
        ({"policy": np.ones((2, 3))}, rloracle.InputError, r"shape \(2, 3\)"),
        ({"policy": np.full((3, 3), NAN)}, rloracle.InputError, "'fresh', action 'work' is nan"),
        ({"policy": np.zeros((3, 3))}, rloracle.InputError, "'fresh' sum to 0"),
        ({"policy": {"fresh": "work"}}, rloracle.InputError, "omits 'tired'"),
        ({"policy": {"frsh": "work"}}, rloracle.InputError, "frsh"),
        ({"start": [0.5, 0.6, 0]}, rloracle.InputError, "sum to"),
        ({"start": [1.5, -0.5, 0]}, rloracle.InputError, "negative"),
        ({"start": "frsh"}, rloracle.InputError, "did you mean 'fresh'"),
    ],
)
def test_bad_questions_are_value_errors(worker, options, error, message):
    with pytest.raises(error, match=message) as caught:
        rloracle.solve(worker, **{"gamma": 0.9} | options)
    assert isinstance(caught.value, ValueError)


def test_a_notice_is_a_warning_at_the_callers_line(worker, capfd):
    with pytest.warns(rloracle.Notice, match="the policy is uniform") as heard:
        solution = rloracle.solve(worker, gamma=0.5)
    assert heard[0].filename == __file__
    assert capfd.readouterr() == ("", "")
    assert not hasattr(solution, "gradient") and not hasattr(solution, "policy")
    with warnings.catch_warnings(), pytest.raises(rloracle.Notice):
        warnings.simplefilter("error")
        rloracle.solve(worker, gamma=0.5)


def test_iterates(worker):
    sweep = rloracle.iterate(worker, gamma=0.5, policy="optimal", steps=1, initial=[6, 3, NAN])
    assert (sweep.status, sweep.fractions().tolist()) == ("iterate", [4, 3, 0])
    improved = rloracle.iterate(worker, gamma=0.9, policy=[1, 2, 0], improve=True)
    assert (improved.status, improved.fractions().tolist()) == ("converged", WORKING)
    assert improved.policy.argmax(axis=1)[:2].tolist() == [0, 1]
    with pytest.warns(rloracle.Notice, match="NOT CONVERGED"):
        cut = rloracle.iterate(worker, gamma=0.9, policy="optimal", limit=3)
    assert cut.status == "limit_reached" and cut.error_bound >= 12.5 - cut.v[0] > 1
    with pytest.raises(rloracle.InputError, match="state 'tired'"):
        rloracle.iterate(worker, gamma=0.5, initial=[0, NAN, 0])


def test_golden_files_are_verified(worker, tmp_path):
    path = tmp_path / "golden.json"
    rloracle.golden(worker, path, gamma=0.9, policy=[0, 1, 0], start="fresh")
    assert json.loads(path.read_text())["v"]["exact"] == ["25/2", "45/4", "0"]
    assert rloracle.verify(path)
    path.write_text(path.read_text().replace("25/2", "27/2").replace("12.5", "13.5"))
    report = rloracle.verify(path)
    assert not report and report.verdict == "fail" and repr(report).startswith("FAIL")
    with pytest.raises(rloracle.InputError, match="absent"):
        rloracle.verify(path, tmp_path / "absent.json")


def test_golden_spares_its_inputs(worker, tmp_path):
    worker.save(path := tmp_path / "worker.csv")
    with pytest.raises(rloracle.InputError, match="overwrite"):
        rloracle.golden(path, path, gamma=0.9)
    assert rloracle.solve(path, gamma=0.9, policy="optimal").fractions().tolist() == WORKING


def test_claims_updates_and_cases(program, tmp_path):
    table = "model,policy,gamma,quantity,state,printed\nFrozenLake-v1,optimal,1,v,0,{}\n"
    for printed, verdict in (("0.8235", "pass"), ("0.8335", "fail")):
        (path := tmp_path / "claims.csv").write_text(table.format(printed))
        report = rloracle.claims(path)
        assert (report.verdict, report.details) == (verdict, program("claims", path, "--json"))
    update = rloracle.update(
        "q-learning", value=2, reward=1, gamma=0.9, next_value=np.array([1, 3]), step_size=0.5
    )
    assert update["new_value"] == 2 + (1 + Fraction(27, 10) - 2) / 2
    lake = next(case for case in rloracle.cases() if case.name == "frozenlake-4x4")
    assert (lake.states, lake.actions) == Model(lake.name).shape == (16, 4)


def optimal_solution(model):
    return rloracle.solve(model, gamma=0.9, policy="optimal")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_models_solutions_and_errors_cross_processes(worker, method):
    lake = Model("frozenlake-4x4").with_start(14)
    context = multiprocessing.get_context(method)
    with concurrent.futures.ProcessPoolExecutor(1, mp_context=context) as pool:
        first, second = pool.map(optimal_solution, [worker, lake], timeout=60)
        assert isinstance(pool.submit(Model, "no-such-case").exception(60), rloracle.InputError)
    assert first.fractions().tolist() == WORKING and first.policy.tolist() == [0, 1, -1]
    assert second.v[14] == second.J and str(second) == str(optimal_solution(lake))


def test_formulas_and_enclosures_survive_pickling():
    model = Model.from_rows([(0, 0, 0, "exp(-1)", "sqrt(2)"), (0, 0, 1, "1 - exp(-1)", 0, True)])
    solution = rloracle.solve(pickle.loads(pickle.dumps(model)), gamma=1, digits=60)
    assert solution.v[0] == pytest.approx(2**0.5 / (np.e - 1), rel=1e-15)
    assert solution.bounds()[0][0] == rloracle.solve(model, gamma=1, digits=60).bounds()[0][0]
    copy = pickle.loads(pickle.dumps(solution))
    assert (copy.digits, copy.bounds()[1][0]) == (60, solution.bounds()[1][0])
    assert pickle.loads(pickle.dumps(rloracle.iterate("loop", steps=2))).iterations == 2
