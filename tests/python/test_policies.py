"""Sampled gradients in a policy's parameters, and steps of TRPO, written here in plain NumPy."""

import numpy as np
import pytest
import rloracle

POLICY = np.array([[0.1, 0.9], [0.85, 0.15], [0.7, 0.3]])
JACOBIAN = np.array([[[1, 0, 0], [0, 2, 1]], [[-1, 1, 0], [0.5, 0, 0]], [[0, 0, 0], [3, -1, 1]]])
SAMPLES = [(0, 0, 2.0), (0, 1, -0.5), (1, 1, 1.5), (1, 0, -1.0), (2, 0, -0.25), (0, 1, 0.5)]


def trpo_step(fault=None, limit=0.05, tries=10, damping=0.0, dtype=np.float64):
    states, actions, advantages = (np.array(column) for column in zip(*SAMPLES, strict=True))
    old, x = POLICY.astype(dtype), JACOBIAN.astype(dtype)
    scores = x - np.einsum("sa,sak->sk", old, x)[:, None]
    gradient = (advantages.astype(dtype) @ scores[states, actions]) / len(states)
    fisher = np.einsum("na,nai,naj->ij", old[states], scores[states], scores[states]) / len(states)
    fisher += damping * np.eye(3, dtype=dtype)
    direction = gradient if fault == "fisher-not-inverted" else np.linalg.solve(fisher, gradient)
    factor = 1 if fault == "trpo-step-length-wrong" else 2
    step = direction * np.sqrt(factor * limit / (direction @ fisher @ direction))
    for k in range(tries):
        new = old * np.exp(x @ (0.8**k * step))
        new /= new.sum(axis=1, keepdims=True)
        p, q = (new, old) if fault == "kl-reversed" else (old, new)
        kl = (p * np.log(p / q)).sum(axis=1)[states].mean()
        gain = advantages @ (new / old - 1)[states, actions]
        if fault == "full" or (kl <= limit and gain > 0):
            return new
    return new if fault == "last" else old


def judge(stepped, limit=0.05, **options):
    given = dict(policy=POLICY, jacobian=JACOBIAN, samples=SAMPLES, kl_limit=limit)
    return rloracle.check_trpo("loop", stepped, **given, **options)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("limit", [0.001, 0.01, 0.05, 1.0])
@pytest.mark.parametrize("damping", [0.0, 0.1])
def test_a_right_step_passes(dtype, limit, damping):
    assert judge(trpo_step(limit=limit, damping=damping, dtype=dtype), limit, damping=damping)


@pytest.mark.parametrize("fault", ["fisher-not-inverted", "trpo-step-length-wrong", "kl-reversed"])
def test_a_fault_is_named(fault):
    limits = [0.01, 0.05, 0.1, 0.2, 0.4]
    telling = [x for x in limits if not np.allclose(trpo_step(fault, x), trpo_step(None, x))]
    assert telling
    for limit in telling:
        report = judge(trpo_step(fault, limit), limit)
        assert report.verdict == "fail" and fault in report.not_excluded
        assert report.cause == (fault if len(report.not_excluded) == 1 else None)


def test_the_reversed_divergence_passes_once_declared():
    for limit in (0.01, 0.1, 0.4):
        assert judge(trpo_step("kl-reversed", limit), limit, convention="kl-reversed")


@pytest.mark.parametrize("form", ["full", "last"])
def test_a_step_that_the_search_rejected_is_named(form):
    options = dict(limit=1.0, tries=2)
    assert np.array_equal(trpo_step(**options), POLICY)
    assert judge(POLICY, **options)
    assert judge(trpo_step(form, **options), **options).cause == "trpo-step-not-checked"


def test_a_step_of_conjugate_gradients_that_stopped_early_does_not_fail():
    # One iteration gives the plain gradient's direction, and with such advantages it is the last.
    tiny = [(state, action, advantage * 1e-5) for state, action, advantage in SAMPLES]
    given = dict(policy=POLICY, jacobian=JACOBIAN, samples=tiny, kl_limit=0.05)
    with pytest.warns(rloracle.Notice, match="stopped early"):
        report = rloracle.check_trpo("loop", trpo_step("fisher-not-inverted"), **given)
    assert report.verdict == "inconclusive"


def test_arrays_of_another_shape_and_unknown_keywords_are_refused():
    with pytest.raises(rloracle.InputError, match="shape"):
        judge(trpo_step().T)
    with pytest.raises(rloracle.InputError, match="shape"):
        rloracle.check_derivatives("loop", np.zeros((3, 600)), policy=POLICY, jacobian=JACOBIAN)
    with pytest.raises(TypeError, match="max_kl"):
        judge(trpo_step(), max_kl=0.05)


def test_no_step_and_nan_fail():
    assert judge(POLICY).verdict == "fail"
    assert judge(np.full((3, 2), np.nan)).verdict == "fail"


def test_coarse_printing_neither_fails_nor_passes():
    with pytest.warns(rloracle.Notice):
        assert judge(trpo_step(limit=0.001).round(2), 0.001).verdict == "inconclusive"


def test_files_read_as_arrays_do(tmp_path):
    def table(name, header, rows):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    pairs = list(np.ndindex(3, 2))
    jacobian = table("x.csv", "action,state,a,b,c", [(a, s, *JACOBIAN[s, a]) for s, a in pairs])
    samples = table("batch.csv", "state,action,advantage", SAMPLES)
    new = table("new.csv", "state,action,probability", [(*p, trpo_step()[p]) for p in pairs])
    given = dict(policy=POLICY, jacobian=jacobian, samples=samples, kl_limit=0.05)
    assert rloracle.check_trpo("loop", new, **given)
    assert np.allclose(rloracle.trpo("loop", **given).new_policy, trpo_step(), rtol=1e-12, atol=0)


def test_the_moments_in_parameters_are_those_of_chained_rows():
    given = dict(policy=POLICY, gamma=0.5)
    rows = rloracle.sample("loop", estimator="reinforce", rows=200_000, **given)
    chained = np.einsum("nsa,sak->nk", rows, JACOBIAN)
    plan = rloracle.plan_derivatives("loop", jacobian=JACOBIAN, **given)
    truth = rloracle.derivatives("loop", jacobian=JACOBIAN, **given)
    assert np.allclose(plan.mean, truth.by_parameter)
    assert np.allclose(plan.deviation, chained.std(0), rtol=0.02)
    assert rloracle.check_derivatives("loop", chained, jacobian=JACOBIAN, tolerance=0.05, **given)


@pytest.mark.parametrize("fault", ["gamma-t-dropped", "reward-shifted", "samples-cross-paired"])
def test_a_faulty_gradient_is_named_in_parameters(fault):
    given = dict(policy=POLICY, jacobian=JACOBIAN, gamma=0.5, time_limit=6)
    forms = rloracle.plan_derivatives("loop", **given).faults
    count = next(form["rows_to_name"] for form in forms if form["name"] == fault)
    rows = rloracle.sample_derivatives("loop", count, fault=fault, **given)
    assert rloracle.check_derivatives("loop", rows, **given).cause == fault


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(jacobian=JACOBIAN.transpose(1, 0, 2)), "shape"),
        (dict(samples=[(0, 2, 1.0)]), "row 1"),
        (dict(shrink=1), "shrink"),
        (dict(damping=-1), "damping"),
        (dict(policy=[0, 0, 0], samples=[(0, 1, 1.0)]), "never takes"),
        (dict(jacobian=np.arange(300).reshape(3, 2, 50)), "limit is 48"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(rloracle.Error, match=message):
        rloracle.trpo("loop", **{"policy": POLICY} | options)
