"""Estimators written as a user would, from the manual's formulas, against the listed episodes."""

import csv
import io
import math
import statistics
import struct
import unittest
from fractions import Fraction

from program import ProgramTest


def float32(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def returns(task, episode):
    rewards, gamma = episode["rewards"], task["discount"]
    return [sum(gamma**k * r for k, r in enumerate(rewards[t:])) for t in range(len(rewards))]


def n_step_target(task, episode, t, n):
    last = min(t + n, len(episode["rewards"])) - 1
    gamma = task["discount"]
    target = sum(gamma**k * r for k, r in enumerate(episode["rewards"][t : last + 1]))
    if episode["terminated"][last]:
        return target
    return target + gamma ** (last + 1 - t) * task["values"][episode["next_states"][last]]


def lambda_target(task, episode, t):
    left, lam = len(episode["rewards"]) - t, task["lambda"]
    mixed = sum(
        (1 - lam) * lam ** (n - 1) * n_step_target(task, episode, t, n) for n in range(1, left)
    )
    return mixed + lam ** (left - 1) * n_step_target(task, episode, t, left)


def by_state(episode, terms, reduce):
    visits = [[x for x, s in zip(terms, episode["states"], strict=True) if s == i] for i in (0, 1)]
    return [reduce(seen) if seen else 0 for seen in visits]


def errors(task, episode, target):
    return [target(t) - task["values"][s] for t, s in enumerate(episode["states"])]


def scores(task, episode, weights):
    steps = list(zip(weights, episode["states"], episode["actions"], strict=True))
    return [
        sum(w * ((a == b) - task["policy"][s][b]) for w, s, a in steps if s == state)
        for state in (0, 1)
        for b in (0, 1)
    ]


def discounted(task, terms):
    return [task["discount"] ** t * x for t, x in enumerate(terms)]


def importance(task, group, weighted):
    weights = [
        math.prod(
            task["policy"][s][a] / task["behaviour"][s][a]
            for s, a in zip(e["states"], e["actions"], strict=True)
        )
        for e in group
    ]
    total = sum(w * returns(task, e)[0] for w, e in zip(weights, group, strict=True))
    return [total / (sum(weights) if weighted else len(group))]


def group_gradient(task, group, advantage):
    whole = [returns(task, e)[0] for e in group]
    each = [scores(task, e, [advantage(whole, i)] * len(e["states"])) for i, e in enumerate(group)]
    return [statistics.fmean(column) for column in zip(*each, strict=True)]


def centred(whole, i):
    return whole[i] - statistics.fmean(whole)


def left_out(whole, i):
    return whole[i] - statistics.fmean(whole[:i] + whole[i + 1 :])


def standardised(whole, i):
    return centred(whole, i) / (statistics.stdev(whole) + 1e-8)


ESTIMATORS = {
    "return": lambda k, e: returns(k, e)[:1],
    "first-visit": lambda k, e: by_state(e, returns(k, e), lambda seen: seen[0]),
    "every-visit": lambda k, e: by_state(e, returns(k, e), statistics.fmean),
    "ordinary-is": lambda k, *group: importance(k, group, False),
    "weighted-is": lambda k, *group: importance(k, group, True),
    "n-step-return": lambda k, e: by_state(
        e, errors(k, e, lambda t: n_step_target(k, e, t, k["n"])), sum
    ),
    "lambda-return": lambda k, e: by_state(e, errors(k, e, lambda t: lambda_target(k, e, t)), sum),
    "reinforce": lambda k, e: scores(k, e, discounted(k, returns(k, e))),
    "leave-one-out": lambda k, *group: group_gradient(k, group, left_out),
    "group-mean": lambda k, *group: group_gradient(k, group, centred),
    "actor-critic": lambda k, e: scores(
        k, e, discounted(k, errors(k, e, lambda t: n_step_target(k, e, t, 1)))
    ),
}


class Expectation(ProgramTest):
    def judge(self, name, estimate, *settings, declare=(), status=0, form=repr):
        task = self.run_json("episodes", "probe", "--estimator", name, *settings)
        rows = [estimate(task, *(task["episodes"][i] for i in r["episodes"])) for r in task["rows"]]
        lines = [task["columns"], *([form(float(x)) for x in row] for row in rows)]
        path = self.write("estimates.csv", "".join(",".join(line) + "\n" for line in lines))
        options = ["--estimator", name, *settings, *declare]
        return self.run_json("expectation", "probe", path, *options, status=status)

    def test_each_estimator_agrees_with_the_reference_on_every_episode(self):
        for name, estimate in ESTIMATORS.items():
            with self.subTest(name):
                report = self.judge(name, estimate, declare=["--precision", "float64"])
                self.assertTrue(report["same_estimates"])

    def test_triples_are_listed_and_judged(self):
        settings = ["--group-size", 3, "--time-limit", 2]
        report = self.judge("leave-one-out", ESTIMATORS["leave-one-out"], *settings)
        self.assertTrue(report["same_estimates"])

    def test_the_whole_return_passes_and_is_recognised(self):
        def whole(k, e):
            return scores(k, e, [returns(k, e)[0]] * len(e["states"]))

        self.assertEqual(self.judge("reinforce", whole)["same_as"], "whole-episode-return")

    def test_a_convention_fails_by_name_until_it_is_declared(self):
        def dropped(k, e):
            return scores(k, e, returns(k, e))

        def grpo(k, *group):
            return group_gradient(k, group, standardised)

        for name, estimate, convention in [
            ("reinforce", dropped, "gamma-t-dropped"),
            ("first-visit", ESTIMATORS["every-visit"], "every-visit-mc"),
            ("group-mean", grpo, "data-dependent-scaling:deviation"),
            ("leave-one-out", ESTIMATORS["group-mean"], "data-dependent-scaling:own-return"),
        ]:
            with self.subTest(convention):
                cause = self.judge(name, estimate, status=1)["cause"]
                self.assertEqual(cause, convention.split(":")[0])
                self.judge(name, estimate, declare=["--convention", convention])

    def test_the_deviation_of_one_sample_is_named(self):
        report = self.judge("group-mean", lambda k, e: [math.nan] * 4, "--group-size", 1, status=1)
        self.assertEqual(report["cause"], "one-sample-batch")

    def test_few_digits_never_fail_correct_code(self):
        self.judge("reinforce", ESTIMATORS["reinforce"], form="{:.4f}".format)
        self.judge("reinforce", ESTIMATORS["reinforce"], form="{:.1f}".format, status=3)
        self.judge("reinforce", ESTIMATORS["reinforce"], form="{:.0f}".format, status=3)
        self.judge("reinforce", lambda k, e: [0] * 4, form="{:.0f}".format, status=1)

    def test_the_table_and_the_json_hold_the_same_distribution(self):
        arguments = ["episodes", "probe", "--estimator", "leave-one-out"]
        task = self.run_json(*arguments)
        declared = self.run_json(*arguments, "--convention", "data-dependent-scaling:length")
        self.assertEqual(declared, task)
        self.assertEqual(sum(Fraction(row["exact_probability"]) for row in task["rows"]), 1)
        table = csv.DictReader(io.StringIO(self.run_program(*arguments).stdout))
        self.assertEqual(
            [(int(x["row"]), int(x["episode"]), float(x["reward"])) for x in table],
            [
                (number, member, reward)
                for number, row in enumerate(task["rows"])
                for member, i in enumerate(row["episodes"])
                for reward in task["episodes"][i]["rewards"]
            ],
        )

    def test_what_cannot_be_done_is_refused_with_a_remedy(self):
        short = self.write("short.csv", "estimate\n1\n")
        rows = self.write("rows.csv", "s\n1\n0\n")
        off_policy = ["--policy", "target", "--behaviour", "behaviour"]
        for arguments, words in [
            (["episodes", "loop", "--estimator", "reinforce"], "more than 100000"),
            (["episodes", "probe", "--estimator", "group-mean", "--group-size", 8], "--group-size"),
            (["episodes", "probe", "--estimator", "td0"], "whole episodes"),
            (["expectation", "probe", short, "--estimator", "return"], "one row for each"),
            (
                ["check", "infinite-variance", rows, "--estimator", "ordinary-is", *off_policy],
                "variance of the estimate is infinite",
            ),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.run_program(*arguments, status=2).stderr)


class SampledRows(ProgramTest):
    """One state pays 1.7 for ever, whichever of two actions is taken."""

    def judge(self, estimator, value, *options, status=0):
        outcomes = "state,action,next_state,probability,reward\n0,0,0,1,1.7\n0,1,0,1,1.7\n"
        files = self.write("loop.csv", outcomes), self.write("rows.csv", "0\n" + f"{value}\n" * 300)
        task = ["--gamma", 0.97, "--start", self.write("start.csv", "state,probability\n0,1\n")]
        options = ["--estimator", estimator, "--time-limit", 10, "--tolerance", 0.05, *options]
        return self.run_json("check", *files, *task, *options, status=status)

    def test_float32_errors_at_the_exact_critic_add_up_without_failing(self):
        value = float32(1.7 / 0.03)
        error = float32(float32(1.7) + float32(float32(0.97) * value)) - value
        self.assertNotEqual(error, 0)
        total = sum(error * (0.97 * 0.95) ** k for left in range(1, 11) for k in range(left))
        self.judge("lambda-return", total, "--lambda", 0.95)
        self.judge("lambda-return", 0.0625, "--lambda", 0.95, status=1)

    def test_a_discount_that_fits_one_column_is_not_named(self):
        scaled = 0.6 * sum(1.7 * 0.97**t for t in range(10))
        report = self.judge("return", scaled, status=1)
        self.assertIsNone(report["cause"])
        self.assertIn("wrong-discount", report["not_excluded"])


if __name__ == "__main__":
    unittest.main()
