"""Rows of sampled linear TD updates: their moments, and the verdicts on right and faulty code."""

import itertools
import math
import random
import unittest

from plain_linear import Task, dot
from program import ProgramTest

MODEL = """{
  "discount": 0.5, "states": ["a", "b", "c", "end"], "actions": ["x", "y"],
  "outcomes": [["a", "x", "b", 1, 1], ["a", "y", "c", 0.5, -1], ["a", "y", "end", 0.5, 2, true],
               ["b", "x", "c", 1, 2], ["b", "y", "a", 1, -2, true],
               ["c", "x", "a", 0.75, 0], ["c", "x", "end", 0.25, 1, true]],
  "start": {"a": 0.75, "b": 0.25},
  "policies": {"target": {"a": {"x": 0.7, "y": 0.3}, "b": {"x": 0.6, "y": 0.4}, "c": "x"}},
  "features": {"a": [2, 0, 1], "b": [0, 1, -1], "c": [-1, 2, 0], "end": [1, 1, 2]}
}"""
STEPS, LIMIT = 5, 2
FAULTS = [
    "terminal-bootstrapped",
    "truncation-as-termination",
    "bootstrap-from-reset-observation",
    "bootstrap-from-current-state",
    "done-flag-off-by-one",
    "trace-not-reset",
    "trace-ratio-twice",
    "target-not-detached",
    "ratio-inverted",
    "wrong-discount",
]


def runs(task, limit):
    """Every run, with its chance. A step is its state, its move, its cut and the state after."""
    starts = [(s, float(p)) for s, p in enumerate(task.start) if p]
    paths = [(p, [], s, 0) for s, p in starts]
    for _ in range(STEPS):
        paths = [
            (p * move[0] * q, [*path, (s, move, cut, after)], after, 0 if ends else clock + 1)
            for p, path, s, clock in paths
            for move in task.moves[s]
            for cut in [clock + 1 == limit]
            for ends in [cut or move[4]]
            for after, q in (starts if ends else [(move[3], 1)])
        ]
    return [path[:2] for path in paths]


def row(task, run, fault=None):
    gamma = 0.9 if fault == "wrong-discount" else float(task.gamma)
    total, z, last = [0.0] * 3, [0.0] * 3, False
    for s, (_, ratio, reward, after, terminated), cut, resumed in run:
        flag, last = last if fault == "done-flag-off-by-one" else terminated, terminated
        goes_on = not flag or fault == "terminal-bootstrapped"
        source = after
        if cut and not terminated:
            goes_on = goes_on and fault != "truncation-as-termination"
            source = {FAULTS[2]: resumed, FAULTS[3]: s}.get(fault, after)
        onward = [gamma * goes_on * x for x in task.x[source]]
        error = reward + dot(onward, task.w) - dot(task.x[s], task.w)
        rho = 1 / ratio if fault == "ratio-inverted" else ratio
        for j in range(3):
            x = task.x[s][j] - (onward[j] if fault == "target-not-detached" else 0)
            twice = fault == "trace-ratio-twice"
            z[j] = rho * z[j] + x if twice else rho * (z[j] + x)
            total[j] += error * z[j] * (rho if twice else 1) / STEPS
            z[j] *= 0 if (flag or cut) and fault != "trace-not-reset" else gamma * task.lam
    return total


class LinearRowsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        asked = ("linear", self.write("m.json", MODEL), "--policy", "target", "--behaviour")
        asked += ("uniform", "--lambda", "0.9", "--weights", "1,-2,3")
        self.task = task = Task(self.run_json(*asked))
        task.lam, task.w = float(task.lam), list(map(float, task.w))
        task.x = [list(map(float, x)) for x in task.x]
        task.moves = [[(*map(float, m[:3]), *m[3:]) for m in moves] for moves in task.moves]
        self.asked = (*asked, "--row-steps", STEPS, "--time-limit", LIMIT)

    def test_moments_are_those_of_all_runs(self):
        for limit in (0, LIMIT, STEPS):
            plan = self.run_json(*self.asked[:-1], limit, "--plan")
            every = runs(self.task, limit)
            forms = {None: plan} | {form["name"]: form for form in reversed(plan["faults"])}
            self.assertEqual(len(forms), 1 + len(FAULTS) - (0 if limit else 3))
            for fault, form in forms.items():
                rows = [(p, row(self.task, run, fault)) for p, run in every]
                for j in range(3):
                    mean = sum(p * r[j] for p, r in rows)
                    spread = math.sqrt(sum(p * (r[j] - mean) ** 2 for p, r in rows))
                    self.assertAlmostEqual(form["mean"][j], mean, 10, (limit, fault))
                    self.assertAlmostEqual(form["deviation"][j], spread, 7, (limit, fault))

    def test_rows_of_another_learner_are_judged(self):
        chances, every = zip(*runs(self.task, LIMIT), strict=True)
        for fault, status in [(None, 0), ("target-not-detached", 1), ("ratio-inverted", 1)]:
            lines = [",".join(map(str, row(self.task, run, fault))) for run in every]
            drawn = random.Random(0).choices(lines, chances, k=30_000)
            path = self.write("rows.csv", "\n".join(itertools.chain(["f1,f2,f3"], drawn)))
            self.assertEqual(
                self.run_json(*self.asked, "--check", path, status=status)["cause"], fault
            )

    def test_mutants_are_named_and_conventions_pass(self):
        path = self.folder / "rows.csv"
        plan = self.run_json(*self.asked, "--plan")
        needed = {form["name"]: form["rows_to_name"] for form in reversed(plan["faults"])}
        for fault in [None, *FAULTS]:
            asked = (*self.asked, "--batch", 1 + needed.get(fault, plan["rows"]) // 3000)
            built_in = ("--fault", fault) if fault else ()
            self.run_program(*asked, "--sample", 4000, *built_in, "--out", path)
            check = (*asked, "--check", path)
            self.assertEqual(self.run_json(*check, status=1 if fault else 0)["cause"], fault)
            if fault == "truncation-as-termination":
                self.run_program(*check, "--convention", fault)

    def test_long_rows_tend_to_the_expected_update(self):
        asked = self.asked[:-4]
        update = self.run_json(*asked)["results"]["expected_update"]["float"]
        means = self.run_json(*asked, "--plan", "--row-steps", 5000)["mean"]
        for mean, limit in zip(means, update, strict=True):
            self.assertAlmostEqual(mean, limit, delta=2e-3)

    def test_refusals(self):
        for options, message in [
            (("--weighting", "uniform"), "does not apply"),
            (("--row-steps", 10**9), "out of reach"),
        ]:
            result = self.run_program("linear", "boyan", "--plan", *options, status=2)
            self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
