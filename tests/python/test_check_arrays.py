"""The checks on arrays must say what the command line says of the same numbers in files."""

import numpy as np
import pytest
import rloracle
from plain_learners import gradient
from rloracle import InputError


def flags(options):
    return [x for key, value in options.items() for x in ("--" + key.replace("_", "-"), value)]


@pytest.mark.parametrize(
    ("model", "options", "fault"),
    [
        ("probe", {"estimator": "td0"}, "terminal-bootstrapped"),
        ("probe", {"estimator": "reinforce"}, "reward-shifted"),
        ("loop", {"estimator": "sarsa", "steps": 30, "step_size": 0.5, "initial": 5}, None),
    ],
)
def test_sample_check_and_plan(model, options, fault, program, tmp_path):
    path, made = tmp_path / "rows.csv", {"rows": 20_000, **({"fault": fault} if fault else {})}
    program("sample", model, *flags({**options, **made}), "--out", path)
    expected = program("check", model, path, *flags(options), "--json")
    assert (expected["verdict"], expected["cause"]) == ("fail" if fault else "pass", fault)
    rows = rloracle.sample(model, **options, **made)
    for given in (rows, path, np.loadtxt(path, delimiter=",", skiprows=1)):
        report = rloracle.check(model, given, **options)
        assert report.details == expected
    assert (bool(report), report.cause, report.rows) == (fault is None, fault, 20_000)
    assert str(report) == program("check", model, path, *flags(options)).stdout.rstrip()
    assert rloracle.plan(model, **options).details == program(
        "plan", model, *flags(options), "--json"
    )


def test_a_model_and_settings_in_memory():
    model = rloracle.Model.from_rows(
        [('a,"b', "x", "c", 1, 2, True), ('a,"b', "y", 'a,"b', 1, 0, False)], start='a,"b'
    )
    options = dict(estimator="td0", gamma=0.5, steps=1, step_size=0.25, initial=np.array([8.0, 3]))
    plan = rloracle.plan(model, policy=np.array([[0.75, 0.25], [0, 0]]), **options)
    assert plan.mean == pytest.approx([8 + 0.25 * (0.75 * 2 + 0.25 * 4 - 8)])


def test_arrays_need_no_scratch_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    model = rloracle.Model.from_rows(
        [("a", "x", "b", 1, 2, True), ("a", "y", "b", 1, 0, True)], start="a"
    )
    options = dict(gamma=0.5, policy={"a": "x"}, behaviour=[[0.25, 0.75], [0, 0]])
    run = rloracle.sample_run(model, learner="td-lambda", steps=2000, initial=[3, 0], **options)
    assert run.initial[0] == 3
    assert np.mean(run.log["action"]) == pytest.approx(0.75, abs=0.05)  # 5 standard errors
    assert rloracle.accuracy(model, [[2, 0]] * 10, tolerance=0.1, **options)


@pytest.mark.parametrize("learner", ["td-lambda", "sarsa", "double-q-learning", "actor-critic"])
@pytest.mark.parametrize("fault", [None, "terminal-bootstrapped"])
def test_replay(learner, fault):
    run = rloracle.sample_run("probe", learner=learner, fault=fault)
    tables = {key: value for key, value in vars(run).items() if key != "log"}
    columns = {name: run.log[name] for name in run.log.dtype.names}
    for log in (run.log, columns, run.log.tolist()):
        report = rloracle.replay("probe", log, learner=learner, **tables)
        assert (report.verdict, report.cause) == ("fail" if fault else "pass", fault)


def test_files_of_a_run(program, tmp_path):
    log, first, last = (tmp_path / name for name in ("log.csv", "q0.csv", "q1.csv"))
    outputs = ["--out", log, "--initial-out", first, "--final-out", last]
    program("sample", "probe", "--learner", "sarsa", *outputs)
    run = rloracle.sample_run("probe", learner="sarsa")
    expected = program("replay", "probe", log, "--learner", "sarsa", "--final", last, "--json")
    assert rloracle.replay("probe", log, learner="sarsa", final=last).details == expected
    assert rloracle.replay("probe", run.log, learner="sarsa", final=run.final).details == expected
    expected = program("transitions", "probe", log, "--tolerance", 0.1, "--json")
    with pytest.warns(rloracle.Notice, match="INCONCLUSIVE"):
        assert rloracle.transitions("probe", run.log, tolerance=0.1).details == expected


def test_accuracy(program, tmp_path):
    q = rloracle.solve("probe-replay", policy="optimal").q
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, (10, *q.shape))
    assert rloracle.accuracy("probe-replay", q + noise, policy="optimal", tolerance=0.11)
    far = rloracle.accuracy("probe-replay", q + noise + 1, policy="optimal", tolerance=0.11)
    assert far.verdict == "fail"
    options, path = dict(policy="uniform", time_limit=4), tmp_path / "rows.csv"
    made = dict(estimator="td0", rows=10, step_size=0.002, steps=100_000, **options)
    made["fault"] = "truncation-as-termination"
    program("sample", "loop", *flags(made), "--out", path)
    report = rloracle.accuracy("loop", rloracle.sample("loop", **made), tolerance=0.3, **options)
    assert report.details == program(
        "accuracy", "loop", path, *flags(options), "--tolerance", 0.3, "--json"
    )
    assert report.cause == made["fault"]


def test_expectation():
    def steps(episode):
        return list(zip(episode["states"], episode["actions"], episode["rewards"], strict=True))

    listed = rloracle.episodes("probe", estimator="reinforce")
    policy, gamma = np.array(listed.policy), listed.discount
    rows = [steps(listed.episodes[row["episodes"][0]]) for row in listed.rows]
    for weight, cause in [(gamma, None), (1, "gamma-t-dropped")]:
        estimates = [gradient(row, policy, gamma, weight) for row in rows]
        report = rloracle.expectation("probe", estimates, estimator="reinforce")
        assert (bool(report), report.cause) == (cause is None, cause)
    listed = rloracle.episodes("probe", estimator="return")
    rewards = [listed.episodes[row["episodes"][0]]["rewards"] for row in listed.rows]
    assert rloracle.expectation(
        "probe", [np.polyval(r[::-1], gamma) for r in rewards], estimator="return"
    )


def replay_of(log):
    return lambda: rloracle.replay("probe", log, learner="td0", final=np.ones(4))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rloracle.check("probe", np.ones((9, 5)), estimator="td0"), r"\(rows, 4\)"),
        (lambda: rloracle.check("probe", np.ones((0, 4)), estimator="td0"), "no row"),
        (lambda: rloracle.plan("probe", estimator="td0", n=2), "does not apply"),
        (lambda: rloracle.plan("probe", estimator="td0", initial=[1, 2]), "initial has the shape"),
        (lambda: rloracle.expectation("probe", [1.0], estimator="return"), "row"),
        (replay_of([(0, 0, 1, 1, 0, 0), (9, 0, 1, 1, 0, 0)]), r"log\[1\]: state is 9"),
        (replay_of([(0, 0, 1, 0, 0, 0)]), r"log\[0\]: the model has no step"),
        (replay_of([(0, 0, 1, 1)]), "the log has the shape"),
        (lambda: rloracle.plan("probe", estimator="td0", initial={0: 1}), "give an array"),
        (
            lambda: rloracle.plan("probe", estimator="td0", initial=[np.nan] * 4),
            "`initial` has no finite value",
        ),
        (replay_of({"state": [0]}), "no column action"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="stepsize"):
        rloracle.plan("probe", estimator="td0", stepsize=0.5)
