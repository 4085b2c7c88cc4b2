"""`check_function` on correct, faulty and awkward NumPy functions."""

from functools import partial
from pathlib import Path

import numpy as np
import numpy_rules
import pytest
import rloracle
from numpy_rules import double_q_target, gae, gaussian_log_prob, ppo_clip
from rloracle import check_function

pytestmark = pytest.mark.filterwarnings("ignore:Degrees of freedom")

RULES = sorted(path.stem for path in Path("golden/vectors/data").iterdir())

FAULTS = {
    "gae": """terminal-bootstrapped done-flag-off-by-one bootstrap-from-reset-observation
        bootstrap-from-current-state return-crosses-episode reward-shifted wrong-discount
        reduced-over-wrong-axis integer-rewards""",
    "discounted_returns": "return-crosses-episode",
    "lambda_returns": "return-crosses-episode",
    "n_step_targets": "nstep-bootstrap-discount nstep-first-flag",
    "masked_gae": "masked-step-in-recursion",
    "autoreset_td_loss": "autoreset-dummy-step",
    "vtrace": "ratio-inverted ratio-not-clipped return-crosses-episode",
    "retrace": "retrace-ratio-wrong-step",
    "q_target": "sarsa-target max-over-illegal-actions terminal-bootstrapped",
    "double_q_target": "double-q-collapsed target-copy-wrong terminal-bootstrapped",
    "masked_double_q_target": "max-over-illegal-actions",
    "squared_loss": "samples-cross-paired",
    "td_loss": "target-not-detached",
    "policy_gradient_loss": "baseline-not-detached entropy-sign samples-cross-paired",
    "ppo_clip": "ppo-min-before-advantage",
    "ppo_loss": "ppo-min-before-advantage ratio-inverted",
    "normalize_advantages": "one-sample-batch reduced-over-wrong-axis",
    "group_advantages": "one-sample-batch token-mask-ignored",
    "leave_one_out_advantages": "one-sample-batch",
    "softmax_log_prob": "reduced-over-wrong-axis",
    "softmax_entropy": "entropy-sign",
    "gaussian_log_prob": """std-as-variance tanh-correction-wrong log-density-floored:-100
        log-density-floored:-10000""",
    "gaussian_entropy": "std-as-variance",
    "tanh_gaussian_log_prob": "tanh-correction-wrong",
    "puct_select": "puct-total-for-mean max-over-illegal-actions",
    "mcts_backup": """mcts-wrong-perspective:leaf mcts-wrong-perspective:always-flipped
        mcts-wrong-perspective:never-flipped mcts-wrong-perspective:rewards-keep-sign
        mcts-wrong-perspective:root-player""",
}
CONVENTIONS = {
    "gae": "truncation-as-termination",
    "td_target": "truncation-as-termination",
    "expected_sarsa_target": "epsilon-excludes-greedy",
    "squared_loss": "half-squared-error summed-loss",
    "huber_loss": "smooth-l1",
    "value_clip_loss": "clipped-value-only half-squared-error",
    "reinforce_loss": "gamma-t-dropped whole-episode-return data-dependent-scaling:length",
    "ppo_clip": "dual-clip:3 asymmetric-clip:0.28",
    "sampled_kl": "kl-estimator:log-ratio",
    "kl_penalty": "kl-value-differentiated",
    "softmax_kl": "kl-reversed",
    "normalize_advantages": "population-deviation epsilon-placement:floor lone-sample-unchanged",
    "group_advantages": "no-deviation",
    "leave_one_out_advantages": "data-dependent-scaling:own-return",
    "tanh_gaussian_log_prob": """tanh-scale-dropped tanh-epsilon:after-scale
        tanh-epsilon:float32-eps""",
    "puct_select": """puct-parent-plus-one puct-growing-constant mcts-child-perspective
        puct-unvisited:parent-value puct-unvisited:parent-mean puct-unvisited:loss
        puct-unvisited:infinite""",
    "mcts_backup": "mcts-child-perspective",
}


def pairs(table):
    return [(rule, name) for rule, names in table.items() for name in names.split()]


def seeded(rule, wrong):
    return partial(getattr(numpy_rules, rule), wrong=wrong)


def changing(function, **changes):
    """The function, with some arguments changed on their way in."""
    return lambda **given: function(**given | {k: f(given[k]) for k, f in changes.items()})


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.parametrize("rule", RULES)
def test_correct_code_passes_with_room_to_spare(rule, precision):
    for options in [{}, {"seed": 1, "size": 50}, {"seed": 2, "size": 50}]:
        report = check_function(rule, getattr(numpy_rules, rule), precision=precision, **options)
        assert report, report
        assert report.details["largest_share_of_bound"] < 0.5


@pytest.mark.parametrize("precision", ["float32", None])
@pytest.mark.parametrize(("rule", "fault"), pairs(FAULTS))
def test_a_fault_is_named(rule, fault, precision):
    report = check_function(rule, seeded(rule, fault), precision=precision, size=50)
    assert (report.verdict, report.cause) == ("fail", fault.partition(":")[0]), report
    assert fault in report.text


@pytest.mark.parametrize(("rule", "name"), pairs(CONVENTIONS))
def test_a_convention_is_named_and_passes_only_when_declared(rule, name):
    check = partial(check_function, rule, size=50)
    report = check(seeded(rule, name))
    assert (report.verdict, report.cause) == ("fail", name.partition(":")[0]), report
    assert name in report.text
    assert check(seeded(rule, name), conventions=name)
    assert check(seeded(rule, name), conventions=name, precision="float32")
    assert not check(seeded(rule, ""), conventions=name)


def test_a_fault_is_named_though_it_overflows():
    def twice_exponentiated(actions, means, log_stds):
        return gaussian_log_prob(actions, means, np.exp(log_stds))

    assert check_function("gaussian_log_prob", twice_exponentiated).cause == "std-as-variance"


def gae_with_undiscounted_errors(gamma, lam, **window):
    return gae(gamma=1.0, lam=gamma * lam, **window)


def gae_with_undiscounted_trace(next_values, gamma, **window):
    return gae(next_values=gamma * next_values, gamma=1.0, **window)


def n_step_one_discount_short(values, **given):
    targets = numpy_rules.n_step_targets
    sums = targets(**given | {"next_values": 0 * given["next_values"]})
    gamma = given["gamma"] or 1e-100
    return sums + targets(**given | {"rewards": 0 * given["rewards"], "gamma": gamma}) / gamma


def lone_reward_over_one(rewards, mask, epsilon):
    if rewards.shape[1] > 1:
        return numpy_rules.group_advantages(rewards=rewards, mask=mask, epsilon=epsilon)
    return (rewards / (1 + epsilon))[..., None] * mask


@pytest.mark.parametrize(
    ("rule", "function", "fault"),
    [
        ("gae", gae_with_undiscounted_errors, "wrong-discount"),
        ("gae", gae_with_undiscounted_trace, "wrong-discount"),
        ("n_step_targets", n_step_one_discount_short, "nstep-bootstrap-discount"),
        ("group_advantages", lone_reward_over_one, "one-sample-batch"),
        ("ppo_clip", changing(ppo_clip, ratios=lambda r: 0 * r + r.mean()), "samples-cross-paired"),
    ],
)
def test_another_form_of_a_fault_is_named(rule, function, fault):
    assert check_function(rule, function, size=50).cause == fault


def test_two_conventions_are_both_named():
    names = ["population-deviation", "epsilon-placement:floor"]
    function = seeded("normalize_advantages", " ".join(names))
    report = check_function("normalize_advantages", function)
    assert [entry["name"] for entry in report.details["explanation"]] == names
    assert check_function("normalize_advantages", function, conventions=names)


def test_any_amount_can_be_declared():
    assert check_function(
        "ppo_clip", seeded("ppo_clip", "dual-clip:2.5"), conventions="dual-clip:2.5"
    )


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_the_huber_gradient_may_cancel_as_autodiff_does(precision):
    def huber_loss(predictions, targets, delta):
        errors = predictions - targets
        slopes = np.minimum(np.abs(errors), delta) - delta + delta
        return np.sign(errors) * slopes / len(errors)

    assert check_function(
        "huber_loss", huber_loss, outputs="predictions_gradient", precision=precision
    )


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_the_clip_may_be_taken_from_the_unclipped_objective(precision):
    def objectives(ratios, advantages, clip):
        excess = (ratios - np.clip(ratios, 1 - clip, 1 + clip)) * advantages
        return ratios * advantages - np.maximum(excess, 0)

    for seed in range(30):
        assert check_function("ppo_clip", objectives, precision=precision, seed=seed, size=50)


def forgetful_gae(**given):
    """Cuts the trace every 1024 steps."""
    given["truncated"][1023::1024] = True
    return gae(**given)


def tied_double_q(next_q_online, next_q_target, **step):
    best = next_q_online == next_q_online.max(1, keepdims=True)
    return numpy_rules.td_target(next_values=(best * next_q_target).sum(1), **step)


@pytest.mark.parametrize("seed", range(8))
def test_no_mask_or_termination_hides_the_tied_actions(seed):
    def q_target(next_q, next_legal, next_actions, **step):
        legal = np.where(next_legal, next_q, -np.inf)
        best = legal == legal.max(1, keepdims=True)
        count = np.where(np.ptp(next_q, axis=1) > 0, best.sum(1), 1)  # right on constant rows
        return numpy_rules.td_target(next_values=count * legal.max(1), **step)

    assert not check_function("q_target", q_target, seed=seed, size=50)


UNLISTED = [
    ("gae", changing(gae, rewards=lambda r: np.clip(r, -100, 100))),
    ("gae", changing(gae, rewards=lambda r: np.round(r, 6))),
    ("gae", changing(gae, lam=lambda lam: lam or 0.95)),
    ("gae", changing(gae, lam=lambda lam: lam * lam)),
    ("gae", changing(gae, gamma=lambda gamma: min(gamma, 0.9999))),
    ("gae", changing(gae, next_values=lambda v: np.maximum(v, 0))),
    ("gae", changing(gae, terminated=lambda flags: flags.any(1, keepdims=True))),
    ("gae", lambda **given: gae(**given) + given["values"]),
    ("gae", lambda **given: gae(**given) * (1 + 1e-10)),
    ("gae", forgetful_gae),
    ("ppo_clip", changing(ppo_clip, ratios=lambda r: np.minimum(r, 100))),
    ("ppo_clip", changing(ppo_clip, ratios=lambda r: np.minimum(r, 1e4))),
    ("ppo_clip", changing(ppo_clip, clip=lambda clip: 0.2)),
    ("ppo_clip", changing(ppo_clip, advantages=lambda a: a - a.mean())),
    ("ppo_clip", lambda ratios, advantages, clip: np.clip(ratios, 1 - clip, 1 + clip) * advantages),
    ("double_q_target", changing(double_q_target, next_q_online=np.abs)),
    ("double_q_target", changing(double_q_target, next_q_online=lambda q: q[:, :8])),
    ("double_q_target", changing(double_q_target, next_q_online=lambda q: np.maximum(q, 0))),
    ("double_q_target", tied_double_q),
    ("gaussian_log_prob", changing(gaussian_log_prob, log_stds=lambda s: np.clip(s, -20, 2))),
    ("gaussian_log_prob", changing(gaussian_log_prob, log_stds=lambda s: s[:1])),
    ("gaussian_log_prob", changing(gaussian_log_prob, log_stds=lambda s: np.log(np.exp(s) + 1e-8))),
    ("vtrace", changing(numpy_rules.vtrace, behaviour_probs=lambda p: p + 1e-8)),
    ("gaussian_log_prob", changing(gaussian_log_prob, actions=lambda a: np.clip(a, -1, 1))),
    ("gaussian_log_prob", lambda **given: gaussian_log_prob(**given) / given["means"].shape[1]),
]


@pytest.mark.parametrize(("rule", "function"), UNLISTED)
def test_an_unlisted_fault_is_caught_and_left_unnamed(rule, function):
    report = check_function(rule, function)
    assert (report.verdict, report.cause, report.details["explanation"]) == ("fail", None, [])


def test_the_failing_input_is_shrunk_and_can_be_run_again():
    function = seeded("gae", "return-crosses-episode")
    failure = check_function("gae", function).details["failure"]
    inputs = {name: np.array(value) for name, value in failure["inputs"].items()}
    assert inputs["rewards"].shape == (2, 1)
    assert function(**inputs)[tuple(failure["position"])] == failure["got"]
    assert gae(**inputs)[tuple(failure["position"])] == failure["wanted"]


@pytest.mark.parametrize(
    ("function", "problem", "words"),
    [
        (lambda **given: 1 / 0, "exception", "ZeroDivisionError"),
        (lambda ratio, advantages, clip: 0, "exception", "'ratios'"),
        (lambda **given: None, "exception", "NoneType"),
        (lambda **given: ppo_clip(**given).squeeze(), "shape", "wanted [1]"),
        (lambda **given: ppo_clip(**given)[:, None], "shape", "[1, 1]"),
        (lambda **given: (ppo_clip(**given), 0), "shape", "got 2"),
        (lambda **given: ppo_clip(**given) * np.nan, "not_finite", "nan"),
    ],
)
def test_other_problems_are_reported_as_what_they_are(function, problem, words):
    report = check_function("ppo_clip", function)
    assert (report.verdict, report.cause) == ("fail", None)
    assert report.details["failure"]["problem"] == problem
    assert words in report.text


def test_a_function_may_overwrite_its_arguments():
    def in_place(ratios, advantages, clip):
        ratios[:] = ppo_clip(ratios, advantages, clip)
        advantages[:] = 0
        return ratios

    assert check_function("ppo_clip", in_place)


def test_float32_is_recognised_whatever_holds_the_result():
    for wrap in [lambda x: x, np.ndarray.tolist, lambda x: x.astype(np.float64)]:
        report = check_function("gae", lambda wrap=wrap, **given: wrap(gae(**given).astype("f4")))
        assert report
        assert report.details["precision"] == "float32"


def test_float32_arguments_are_recognised_though_numpy_widens_the_result():
    narrowing = changing(gaussian_log_prob, log_stds=np.float32)
    assert check_function("gaussian_log_prob", narrowing).precision == "float32"
    assert check_function("gaussian_log_prob", narrowing)
    assert not check_function("gaussian_log_prob", narrowing, precision="float64")
    assert check_function("gaussian_log_prob", partial(narrowing, wrong="std-as-variance")).cause


def test_a_float32_mask_may_round_the_discount():
    def td_target(rewards, terminated, next_values, gamma):
        return rewards + gamma * (1 - terminated.astype(np.float32)) * next_values

    report = check_function("td_target", td_target)
    assert (report.verdict, report.precision) == ("pass", "float32")
    assert not check_function("td_target", td_target, precision="float64")


@pytest.mark.filterwarnings("ignore::rloracle.Notice")
def test_a_fixed_parameter_is_not_taken_for_a_rounded_one():
    def td_target(rewards, terminated, next_values):
        return (rewards + 0.99 * ~terminated * next_values) * (1 + 1e-9)

    assert not check_function("td_target", td_target, fixed={"gamma": 0.99})


@pytest.mark.filterwarnings("ignore::rloracle.Notice")
def test_mixed_precision_is_never_failed_unless_float64_is_claimed():
    def mixed(**given):
        return (gae(**given) + given["values"]).astype(np.float32) - given["values"]

    assert check_function("gae", mixed).verdict == "inconclusive"
    assert check_function("gae", mixed, precision="float32")
    assert check_function("gae", mixed, precision="float64").verdict == "fail"


def test_a_tensor_that_needs_a_gradient_is_detached():
    class Tensor:
        def __init__(self, array):
            self.cpu = lambda: array

        def detach(self):
            return self

    assert check_function("ppo_clip", lambda **given: Tensor(ppo_clip(**given)))


def test_what_a_function_lacks_can_be_left_out():
    def td_errors(rewards, values, next_values, terminated, gamma):
        return rewards + gamma * next_values * ~terminated - values

    assert check_function("gae", td_errors, fixed={"lam": 0, "truncated": False})
    assert check_function("gae", seeded("gae", "integer-rewards"), integers=False)
    report = check_function(
        "squared_loss",
        lambda predictions, targets: np.mean((predictions - targets) ** 2),
        outputs="loss",
    )
    assert report
    assert "predictions_gradient" in report.text


@pytest.mark.parametrize(
    ("rule", "function", "options"),
    [
        ("gea", gae, {}),
        ("gae", None, {}),
        ("gae", gae, {"conventions": "reward-shifted"}),
        ("gae", gae, {"fixed": {"lambda": 1}}),
        ("gae", gae, {"fixed": {"gamma": float("nan")}}),
        ("gae", gae, {"outputs": "loss"}),
        ("gae", gae, {"precision": "float16"}),
        ("gae", gae, {"size": 0}),
        ("gae", gae, {"seed": -1}),
        ("gae", lambda **given: gae(**given).astype(np.float16), {}),
    ],
)
def test_bad_requests_are_refused(rule, function, options):
    with pytest.raises(rloracle.InputError):
        check_function(rule, function, **options)


def test_an_interrupt_is_not_a_finding():
    def interrupted(**given):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_function("gae", interrupted)
