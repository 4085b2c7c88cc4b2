"""The commands a2c and ppo, and the checks of their rows."""

import csv
import json
import math
import random
import unittest
from fractions import Fraction as F
from pathlib import Path

from by_paths import Rollouts
from program import ProgramTest

HEADER = "state,action,next_state,probability,reward,terminated\n"
COMMON_FAULTS = """truncation-as-termination bootstrap-from-reset-observation terminal-bootstrapped
    bootstrap-from-current-state done-flag-off-by-one return-crosses-episode reward-shifted
    autoreset-dummy-step wrong-discount entropy-sign samples-cross-paired""".split()  # noqa: SIM905
FAULTS = {
    "a2c": COMMON_FAULTS,
    "ppo": [*COMMON_FAULTS, "ratio-inverted", "ppo-min-before-advantage"],
}


def exact(entry):
    def read(x):
        return [read(y) for y in x] if isinstance(x, list) else F(x or 0)

    return read(entry["exact"]) if isinstance(entry, dict) else entry


def flat(x):
    return [z for y in x for z in flat(y)] if isinstance(x, list) else [] if x is None else [F(x)]


def rollouts_of(sheet):
    """From a sheet's own model and settings."""
    model, settings = sheet["model"], {key: exact(x) for key, x in sheet["settings"].items()}
    state, action = model["states"].index, model["actions"].index
    outcomes = [
        (state(s), action(a), state(z), F(p), F(r), t) for s, a, z, p, r, t in model["outcomes"]
    ]
    return Rollouts(outcomes, lam=settings["lambda"], **settings)


class RolloutTest(ProgramTest):
    def assert_holds(self, entry, expected):
        lower, upper = (flat(entry.get(end, entry.get("exact"))) for end in ("lower", "upper"))
        slack = F(1, 10**34)
        for low, value, high in zip(lower, expected, upper, strict=True):
            self.assertTrue(low - slack <= value <= high + slack, (float(value), float(low)))
            self.assertLess(high - low, F(1, 10**28))

    def assert_recomputed(self, sheet):
        paths, results = rollouts_of(sheet), sheet["results"]
        masses = paths.sample_masses(sheet["settings"]["rollouts"])
        update = paths.gradient(masses)

        def mean(function, keys):
            return [
                sum(m * function(x[2]) for x, m in masses.items() if x[: len(k)] == k) for k in keys
            ]

        if sheet["method"] == "ppo":
            self.assert_holds(results["objective"], [paths.objective(masses, paths.new)])
            self.assert_holds(results["gradient"], update)
            self.assert_holds(results["advantages"], mean(lambda a: a, paths.pairs))
            if "gains" in results:
                self.assert_holds(results["gains"], mean(lambda a: max(a, 0), paths.pairs))
                self.assert_holds(results["losses"], mean(lambda a: max(-a, 0), paths.pairs))
            return
        states = [(s,) for s in range(len(paths.table))]
        gradient = [paths.slope(paths.true_objective, paths.policy, *p) for p in paths.pairs]
        self.assert_holds(results["update"], update)
        self.assert_holds(results["critic_update"], mean(lambda a: a, states))
        self.assert_holds(results["visits"], mean(lambda a: 1, states))
        self.assert_holds(results["gradient"], gradient)
        self.assert_holds(results["bias"], [x - y for x, y in zip(update, gradient, strict=True)])
        if "angle" in results:
            along = sum(x * y for x, y in zip(update, gradient, strict=True))
            cosine = along / math.hypot(*update) / math.hypot(*gradient)
            self.assertAlmostEqual(math.cos(math.radians(results["angle"]["float"])), cosine, 12)

    def test_the_golden_files(self):
        files = [
            *Path("golden/methods/a2c").glob("*.json"),
            *Path("golden/methods/ppo").glob("*.json"),
        ]
        self.assertEqual(len(files), 5)
        for path in files:
            with self.subTest(path):
                self.assert_recomputed(json.loads(path.read_text()))

    def test_a_changed_figure_is_noticed(self):
        sheet = json.loads(Path("golden/methods/ppo/first-rollout.json").read_text())
        sheet["settings"]["clip"]["exact"] = "21/100"
        self.assertRaises(AssertionError, self.assert_recomputed, sheet)

    def test_random_models(self):
        draw = random.Random(8)

        def policy(name):
            rows = [(s, draw.randint(1, 6)) for s in (0, 1)]
            text = "".join(f"{s},0,{k}/7\n{s},1,{7 - k}/7\n" for s, k in rows)
            return self.write(name, "state,action,probability\n" + text)

        for _ in range(8):
            rows = [
                f"{s},{a},{z},{p},{draw.randint(-4, 4)},{a * z * draw.randint(0, 1)}\n"
                for s in (0, 1)
                for a in (0, 1)
                for z, p in ((0, "1/3"), (1, "2/3"))
            ]
            table = "".join(f"{s},{draw.randint(-5, 5)}\n" for s in (0, 1))
            count = draw.randint(0, 2)
            options = [
                self.write("model.csv", HEADER + "".join(rows)),
                *("--start", self.write("start.csv", "state,probability\n0,1\n")),
                *("--table", self.write("table.csv", "state,value\n" + table)),
                *("--gamma", "0.9", "--lambda", draw.choice(["0", "0.5", "1"])),
                *("--n", draw.randint(1, 4 - count), "--time-limit", draw.randint(0, 3)),
                *("--policy", policy("old.csv"), *(["--rollouts", count] if count else [])),
            ]
            for name, more in (
                ("a2c", []),
                ("ppo", ["--new-policy", policy("new.csv"), "--clip", "0.21"]),
            ):
                sheet = self.run_json(name, *options, *more)
                self.assert_recomputed(sheet)
                if not count:
                    continue
                plan = self.run_json("plan", *options, *more, "--estimator", name, "--tolerance", 1)
                means = flat(sheet["results"]["update" if name == "a2c" else "gradient"]["exact"])
                variances = rollouts_of(sheet).first_variances(count)
                for k, variance in enumerate(variances):
                    self.assertAlmostEqual(plan["mean"][k], means[k], 11)
                    self.assertAlmostEqual(plan["deviation"][k] ** 2, variance, 10)

    def test_rollouts_that_keep_step_with_the_time_limit(self):
        # Episodes pay 0 and then 1. A rollout of 2 always holds a whole one, so the first step's
        # return is 1. If rollouts began at either step alike, it would be 1/2.
        model = self.write("two.csv", HEADER + "a,go,b,1,0,0\nb,go,a,1,1,0\n")
        start = self.write("start.csv", "state,probability\na,1\n")
        options = [model, "--start", start, "--gamma", 1, "--lambda", 1, "--table", 0]
        for n, first in (2, "1/2"), (4, "1/2"), (3, "1/3"), (1, "0"):
            results = self.run_json("a2c", *options, "--time-limit", 2, "--n", n)["results"]
            self.assertEqual(results["critic_update"]["exact"], [first, "1/2"])
            self.assertNotIn("gradient", results)

    def test_long_rollouts_have_proven_digits(self):
        # With the true values and lambda 0, neither the length nor the cuts matter.
        options = ["loop", "--table", "1", "--lambda", 0, "--time-limit", 4]
        short = self.run_json("a2c", *options, "--n", 1)["results"]["update"]
        long = self.run_json("a2c", *options, "--n", 1001)["results"]["update"]
        self.assertIn("lower", long)
        self.assert_holds(long, flat(short["exact"]))

    def test_the_clip_needs_the_signs_and_not_the_mean(self):
        # Both actions pay 1 or -1, so every mean advantage is 0. At ratios 3/2 and 1/2 the terms
        # are (1.2 - 1.5)/2 and (0.5 - 0.8)/2; only the losses of a and the gains of b move.
        rows = "".join(f"s,{a},end,1/2,{r},1\n" for a in "ab" for r in (1, -1))
        options = [
            self.write("coin.csv", HEADER + rows),
            *("--start", self.write("start.csv", "state,probability\ns,1\n")),
            *(
                "--new-policy",
                self.write("new.csv", "state,action,probability\ns,a,3/4\ns,b,1/4\n"),
            ),
            *("--gamma", 1, "--table", 0),
        ]
        results = self.run_json("ppo", *options)["results"]
        self.assertEqual(results["objective"]["exact"], "-3/20")
        self.assertEqual(flat(results["gradient"]["exact"]), [F(-3, 16), F(3, 16)])

        on_edge = self.run_json("ppo", *options, "--clip", "0.5")["results"]
        self.assertEqual(on_edge["objective"]["exact"], "0")
        self.assertEqual(flat(on_edge["gradient"]["exact"]), [])
        self.assertIn("edge of the clip in 's'", on_edge["no_gradient"])
        refusal = self.run_program(
            "plan", *options, "--clip", "0.5", "--estimator", "ppo", status=2
        )
        self.assertIn("edge of the clip", refusal.stderr)

    def sampled(self, name, *options):
        path = self.folder / "rows.csv"
        self.run_program("sample", "probe", "--estimator", name, "--out", path, *options)
        return path

    def test_right_rows_pass_and_each_fault_is_named(self):
        for name, faults in FAULTS.items():
            for fault in None, *faults:
                with self.subTest(name=name, fault=fault):
                    mutant = ["--fault", fault] if fault else []
                    rows = self.sampled(name, "--rows", 2000, "--batch", 80, *mutant)
                    options = ["check", "probe", rows, "--estimator", name, "--batch", 80]
                    report = self.run_json(*options, status=1 if fault else 0)
                    self.assertEqual(report["cause"], fault)
                    if fault == "truncation-as-termination":
                        self.run_program(*options, "--convention", fault)

    def test_directions(self):
        for name in FAULTS:
            for fault in None, *COMMON_FAULTS[:2]:
                mutant = ["--fault", fault] if fault else []
                path = self.sampled(name, "--rows", 16, "--batch", 4000, *mutant)
                header, *rows = csv.reader(path.read_text().splitlines())
                scaled = [[str(float(x) * 3**k) for x in row] for k, row in enumerate(rows)]
                path.write_text("".join(",".join(row) + "\n" for row in [header, *scaled]))
                options = ["accuracy", "probe", path, "--estimator", name, "--angle", 10]
                self.assertEqual(self.run_json(*options, status=1 if fault else 0)["cause"], fault)

    def test_the_angles_verdict_is_the_binomial_one(self):
        plan = self.run_json("plan", "probe", "--estimator", "a2c")
        near = ",".join(map(str, plan["mean"])) + "\n"
        count = len(plan["mean"])
        far = [",".join([x] * count) + "\n" for x in ("0", "nan")]
        # 2^-7 and 137/2^16 are below 0.01, while 2^-6 and 697/2^16 are not.
        for hits, misses, status in (7, 0, 0), (6, 0, 3), (14, 2, 0), (13, 3, 3), (2, 14, 1):
            text = ",".join(plan["columns"]) + "\n" + near * hits + "".join((far * 7)[:misses])
            rows = self.write("rows.csv", text)
            self.run_program(
                "accuracy", "probe", rows, "--estimator", "a2c", "--angle", 1, status=status
            )

    def test_refusals(self):
        rows = self.sampled("a2c", "--rows", 2)
        for words, message in [
            (["ppo", "probe", "--n", 64, "--time-limit", 0], "every value that an advantage"),
            (["ppo", "probe", "--clip", 0], "above 0"),
            (["a2c", "probe", "--n", 10**9], "too many"),
            (["plan", "probe", "--estimator", "a2c", "--n", 10**7], "the variance would take"),
            (["plan", "probe", "--estimator", "a2c", "--clip", "0.1"], "does not apply to a2c"),
            (["accuracy", "probe", rows, "--estimator", "a2c"], "needs an angle"),
            (["accuracy", "probe", rows, "--estimator", "reinforce", "--angle", 5], "a2c or ppo"),
            (["accuracy", "probe", rows, "--angle", 5], "without --estimator"),
        ]:
            self.assertIn(message, self.run_program(*words, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
