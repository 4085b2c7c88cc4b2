"""The mean test on REINFORCE with a Gaussian policy, and what the command refuses."""

import random
import unittest

from program import ProgramTest

TARGET, MEANS, STDS = (1, -1), (-1, 2), (2, 0.75)


def bandit_rows(count, score=lambda e, std: (e / std**2, (e / std) ** 2 - 1)):
    """A plain REINFORCE on the probe, which knows nothing of the reference code."""
    rng = random.Random(0)
    for _ in range(count):
        noise = [rng.gauss(0, std) for std in STDS]
        x, y = (mean + e - goal for mean, e, goal in zip(MEANS, noise, TARGET, strict=True))
        weight = -(x * x + x * y + y * y)
        (m0, s0), (m1, s1) = map(score, noise, STDS)
        yield {"mean:0": m0 * weight, "mean:1": m1 * weight} | {
            "log_std:0": s0 * weight,
            "log_std:1": s1 * weight,
        }


class GaussianChecks(ProgramTest):
    def sampled(self, task, rows, *options, batch=1):
        path = self.folder / "rows.csv"
        call = ["--sample", rows // batch, "--batch", batch, "--out", path]
        self.run_program("gaussian", task, *call, *options)
        return path

    def judge(self, task, path, *options, status=0):
        return self.run_json("gaussian", task, "--check", path, *options, status=status)

    def saved(self, rows, columns=("mean:0", "mean:1", "log_std:0", "log_std:1")):
        lines = [",".join(f"{row[name]:.6g}" for name in columns) for row in rows]
        return self.write("own.csv", "\n".join([",".join(columns), *lines]))

    def planned(self, task, *options):
        return self.run_json("gaussian", task, "--plan", *options)

    def test_right_code_passes_within_its_plan(self):
        for task, *options in [
            ["bandit"],
            ["bandit", "--parameter", "std", "--baseline", "-5"],
            ["lqr"],
            ["lqr", "--offset", "1/2", "--tolerance", "60"],
            ["lqr", "--convention", "gamma-t-dropped"],
            ["lqr", "--convention", "whole-episode-return"],
        ]:
            with self.subTest(options):
                making = options[:2] if "--tolerance" in options else options
                path = self.sampled(task, self.planned(task, *options)["rows"], *making)
                self.assertEqual(self.judge(task, path, *options)["verdict"], "pass")

    def test_every_fault_fails_and_is_named(self):
        for task, forms in [("bandit", 11), ("lqr", 12)]:
            plan = self.planned(task)
            faults = [form for form in plan["faults"] if form["name"] != "wrong-discount"]
            self.assertGreaterEqual(len(faults), forms)
            for form in [*faults, *plan["faults"][len(faults) :][:1]]:
                name = ":".join(form[key] for key in ("name", "form") if key in form)
                with self.subTest(task=task, fault=name):
                    rows = max(form["rows_to_name"], 4 * form["rows_to_fail"], 20_000)
                    path = self.sampled(task, rows + 20_000, "--fault", name, batch=100)
                    report = self.judge(task, path, "--batch", 100, status=1)
                    self.assertEqual(report["cause"], form["name"])

    def test_code_of_our_own(self):
        loose = ["--tolerance", 2]
        rows = list(bandit_rows(self.planned("bandit", *loose)["rows"]))
        self.judge("bandit", self.saved(rows), *loose)
        some = self.saved(rows, ["log_std:1", "mean:0"])
        self.assertEqual(self.judge("bandit", some, *loose)["columns"], 2)
        self.assertEqual(self.judge("bandit", self.saved(rows[:50]), status=3)["cause"], None)
        # The counts are the plan's rows to name.
        for cause, count, score in [
            ("std-as-variance", 41_000, lambda e, std: (e / std, e * e / (2 * std) - 1)),
            ("std-for-log-std", 82_000, lambda e, std: (e / std**2, e * e / std**3 - 1 / std)),
            ("action-not-detached", 250, lambda e, std: (0, -1)),
            (None, 5_000, lambda e, std: (3 * e / std**2, 0)),
        ]:
            report = self.judge("bandit", self.saved(bandit_rows(count, score)), status=1)
            self.assertEqual(report["cause"], cause)

    def test_threads_change_no_row(self):
        call = ["gaussian", "lqr", "--sample", 500, "--seed", 7, "--threads"]
        self.assertEqual(self.run_program(*call, 1).stdout, self.run_program(*call, 3).stdout)

    def test_a_seed_gives_the_same_row_on_every_platform(self):
        (row,) = self.run_json("gaussian", "bandit", "--sample", 1)["rows"]
        self.assertEqual(row[:2], [0.2787689204862863, 5.739589511229421])

    def test_refusals(self):
        rows = self.write("rows.csv", "mean:0,sigma\n1,2\n")
        twice = self.write("twice.csv", "mean:0,mean:0\n1,2\n")
        for message, *call in [
            ["choose from bandit, lqr", "maze"],
            ["above 0", "bandit", "--std", "1,0"],
            ["takes 2 numbers", "bandit", "--mean", "1,2,3"],
            ["does not apply to a bandit", "bandit", "--gain", "1"],
            ["1 by 2 matrix", "lqr", "--gain", "1;2"],
            ["semidefinite", "lqr", "--noise", "1,2;2,1"],
            ["semidefinite", "lqr", "--noise", "0,1;1,1"],
            ["symmetric", "lqr", "--start-covariance", "2,1;0,2"],
            ["from 0 to 1", "lqr", "--gamma", "1.5"],
            ["below 1", "lqr", "--gamma", "1", "--horizon", "0"],
            ["--control and --gamma", "lqr", "--dynamics", "1"],
            ["give --horizon", "lqr", "--horizon", "0", "--plan"],
            ["too long", "lqr", "--horizon", "1000000"],
            ["too long", "lqr", "--horizon", "100", "--plan"],
            ["at most 100 steps", "lqr", "--horizon", "101", "--sample", "1"],
            ["at most 200 dimensions", "bandit", "--target", ",".join("1" * 201)],
            ["not a convention", "lqr", "--plan", "--convention", "reward-shifted"],
            ["no form", "bandit", "--sample", "1", "--fault", "std-as-variance:x"],
            ["without --sample", "bandit", "--fault", "std-as-variance"],
            ["line 1: 'sigma' is no column", "bandit", "--check", rows],
            ["twice", "bandit", "--check", twice],
        ]:
            with self.subTest(call):
                self.assertIn(message, self.run_program("gaussian", *call, status=2).stderr)

    def test_a_long_episode_has_a_gradient_without_variances(self):
        result = self.run_program("gaussian", "lqr", "--horizon", 200)
        self.assertIn("gradient_gain", result.stdout)
        self.assertNotIn("variance", result.stdout)
        self.assertIn("left out", result.stderr)


if __name__ == "__main__":
    unittest.main()
