from fractions import Fraction

import numpy as np
import pytest
import rloracle
from rloracle import Model
from scipy import sparse

# pymdptoolbox's forest example. Always waiting is optimal; at γ = 9/10, v2 = v1 + 4,
# v1 = γ(v0/10 + 9 v2/10) and v0 = γ(v0/10 + 9 v1/10).
P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
R = np.array([[0.0, 0], [0, 1], [4, 2]])
FOREST = [Fraction("26.244"), Fraction("29.484"), Fraction("33.484")]


def optimum(model, gamma=0.9):
    return rloracle.solve(model, gamma=gamma, policy="optimal")


def all_layouts(P, R):
    by_outcome = np.where(P != 0, R.T[:, :, None], np.nan).astype(R.dtype)
    yield Model.from_mdptoolbox(P, R)
    yield Model.from_mdptoolbox(P, by_outcome)
    yield Model.from_mdptoolbox([sparse.coo_matrix(p) for p in P], sparse.csr_array(R))
    yield Model.from_mdptoolbox(
        [sparse.csc_array(p) for p in P], [sparse.csr_matrix(r) for r in by_outcome]
    )
    yield Model.from_quantecon(R, P.transpose(1, 0, 2))
    s, a = np.nonzero(-np.inf < R)
    s, a = s[::-1], a[::-1]
    for form in (np.asarray, sparse.lil_matrix):
        yield Model.from_quantecon(R[s, a], form(P[a, s]), s_indices=s, a_indices=a)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_every_layout_gives_the_forests_fractions(dtype):
    for model in all_layouts(P.astype(dtype), (R / 10).astype(dtype)):
        assert (optimum(model).fractions() * 10).tolist() == FOREST


@pytest.mark.parametrize("seed", range(6))
def test_random_arrays_satisfy_the_bellman_equation(seed):
    random = np.random.default_rng(seed)
    states, actions = 5, 3 + seed % 3
    P = random.random((actions, states, states)) * (random.random((actions, states, states)) < 0.6)
    P[:, :, 0] += 0.1
    P /= P.sum(axis=2, keepdims=True)
    R = np.where(random.random((states, actions)) < 0.3, -np.inf, random.normal(size=(states, 1)))
    R[:, -1] = random.normal(size=states)
    for model in all_layouts(P, R):
        solution = optimum(model)
        q = R + 0.9 * (P @ solution.v).T
        np.testing.assert_allclose(solution.q, np.where(-np.inf < R, q, np.nan), atol=1e-13)
        np.testing.assert_allclose(solution.v, q.max(axis=1), atol=1e-13)


def test_float32_is_recognised():
    thirds = np.full((1, 3, 3), 1 / 3, dtype=np.float32)
    with pytest.warns(rloracle.Notice, match="3 distributions read as simple fractions"):
        model = Model.from_mdptoolbox(thirds, [3, 0, 0])
    assert optimum(model, 0.5).fractions().tolist() == [4, 1, 1]
    widened = Model.from_mdptoolbox(thirds.tolist(), [3, 0, 0])
    assert optimum(widened, 0.5).fractions().tolist() == [4, 1, 1]
    with pytest.raises(rloracle.InputError, match=r"sum to 1\.0000000[23]"):
        Model.from_mdptoolbox(np.full((1, 3, 3), 1 / 3 + 1e-8), [3, 0, 0])


@pytest.mark.parametrize("dtype, most", [(np.float32, 1_000), (np.float64, 1_000_000)])
def test_fractions_are_recovered_up_to_the_stated_denominator(dtype, most):
    random = np.random.default_rng(1)
    bottoms = [most, most - 1, *random.integers(2, most, 300).tolist()]
    shares = [Fraction(int(random.integers(1, bottom)), bottom) for bottom in bottoms]
    Q = np.array([[share, 1 - share] for share in shares], dtype=dtype)
    pairs = np.arange(len(Q))
    model = Model.from_quantecon(
        np.append(0 * pairs, 1),
        np.vstack([Q, np.eye(2, dtype=dtype)[1]]),
        s_indices=np.append(0 * pairs, 1),
        a_indices=np.append(pairs, 0),
    )
    q = rloracle.solve(model, gamma=1, policy="optimal", horizon=2, exact=True).fractions("q")
    assert q[0].tolist() == [1 - share for share in shares]


def test_doubles_that_fit_float32_keep_their_value():
    stay = Fraction(1, 2) + Fraction(1, 2**24)
    model = Model.from_mdptoolbox([[[float(stay), float(1 - stay)], [0, 1]]], [1, 0])
    assert optimum(model, 1).fractions()[0] == 1 / (1 - stay)


def test_fractions_labels_and_terminal_states():
    Q = [[[Fraction(6, 7), Fraction(1, 7)]], [[0, 0]]]
    model = Model.from_quantecon([[2**60 + 1], [0]], Q, terminal=[1], states=["on", "off"])
    assert optimum(model, 1).fractions().tolist() == [7 * (2**60 + 1), 0]
    assert model.states == ("on", "off") and model.available.tolist() == [[True], [False]]


def test_sparse_stays_sparse():
    size = 200_000  # dense, it would take 320 GB
    ring = sparse.csr_array((np.ones(size), np.roll(np.arange(size), -1), np.arange(size + 1)))
    model = Model.from_mdptoolbox([ring], [ring * 2])
    assert np.all(rloracle.solve(model, gamma=0.5, digits=20, show="v").v == 4)


def changed(array, place, value):
    copy = array.copy()
    copy[place] = value
    return copy


@pytest.mark.parametrize(
    "arrays, options, message",
    [
        ((changed(P, (0, 1, 2), np.nan), R), {}, "state '1', action '0', next state '2' is nan"),
        ((changed(P, (0, 1, 2), 0.8), R), {}, "state '1', action '0' sum to 9/10, not 1"),
        ((changed(P, (0, 1), [-0.1, 0, 1.1]), R), {}, "state '1', action '0' include -1/10"),
        ((changed(P, (1, 2), 0), R), {}, "state '2', action '1' are all 0"),
        ((P, changed(R, (2, 1), np.nan)), {}, "reward of state '2', action '1' is nan"),
        ((P, changed(R, (2, 1), np.inf)), {}, "reward of state '2', action '1' is inf"),
        ((P, changed(R, 2, -np.inf)), {}, "no action is available in state '2'"),
        ((P, changed(P, (0, 0, 1), -np.inf)), {}, "only some rewards of state '0', action '0'"),
        ((P, R.T), {}, r"R has the shape \(2, 3\); expected \(states, actions\) = \(3, 2\)"),
        ((P.transpose(1, 0, 2), R), {}, r"P\[0\] has the shape \(2, 3\)"),
        ((P[0], R), {}, "a matrix for each action"),
        ((P, P[:1]), {}, "one per action"),
        (([P[0], P[1].astype(np.float32)], R), {}, "mixes float32 and float64"),
        ((P.astype(np.float16), R), {}, "float16"),
        ((P, [[0, 0], [0], [1, 1]]), {}, "differ in length"),
        ((P, R), {"terminal": [3]}, "no state 3"),
        ((P, R), {"terminal": [False, False, True]}, "integer indices"),
        ((P, R), {"states": "ab"}, "2 labels for 3 states"),
        ((P, R), {"states": "aba"}, "'a' is listed twice"),
        ((P, R), {"states": [2, 1, 0]}, "must be in order"),
    ],
)
def test_slips_are_refused_with_their_place(arrays, options, message):
    with pytest.raises(rloracle.InputError, match=message):
        Model.from_mdptoolbox(*arrays, **options)


@pytest.mark.parametrize(
    "s, a, message",
    [
        ([0, 1, 2, 1], [0, 1, 0, 1], "state '1', action '1' is given in rows 1 and 3"),
        ([0, 0, 1, 1], [0, 1, 0, 1], "no action is available in state '2'"),
        ([0, 1, 2, 3], [0, 0, 0, 0], "no state 3"),
        ([0, 1, 2, 2], [0, 0, 0, -1], "no action -1"),
        ([0, 1, 2], [0, 0, 0], "s_indices has the shape"),
        ([0, 1, 2, 2], None, "give both"),
    ],
)
def test_slips_in_pairs(s, a, message):
    with pytest.raises(rloracle.InputError, match=message):
        Model.from_quantecon(np.ones(4), np.eye(3)[[0, 1, 2, 0]], s_indices=s, a_indices=a)


def test_rows_as_dicts_and_their_slips():
    row = {"state": (0, 1), "next_state": (0, 1), "probability": np.float32(1), "reward": 0.1}
    assert optimum(Model.from_rows([row])).fractions().tolist() == [1]
    with pytest.raises(rloracle.InputError, match=r"line 2.*nan"):
        Model.from_rows([row, row | {"reward": np.nan}])
    with pytest.raises(rloracle.InputError, match="done"):
        Model.from_rows([row | {"done": True}])
