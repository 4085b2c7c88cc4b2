"""check and plan on the probe for tables, with rows from code that shares nothing with them."""

import json
import random
import unittest
from pathlib import Path

from program import ProgramTest

CASE = json.loads(Path("cases/diagnostic/probe-tables.json").read_text())
PROBE, GAMMA = CASE["probe"], CASE["discount"]
PAIRS = [(state, action) for state in range(3) for action in range(2)]
PAIR_HEADER = ",".join(f"{state}:{action}" for state, action in PAIRS)
OUTCOMES = {pair: [row for row in CASE["outcomes"] if tuple(row[:2]) == pair] for pair in PAIRS}


def step(rng, state, action):
    likely, unlikely = OUTCOMES[state, action]
    row = likely if rng.random() < 0.75 else unlikely
    return row[2], row[4], len(row) == 6


def sarsa_table(rng, gamma=GAMMA, stops_at_limit=False):
    q = [list(row) for row in PROBE["action_values"]]
    state, action, age = 0, rng.randrange(2), 0
    for _ in range(PROBE["steps"]):
        following, reward, terminated = step(rng, state, action)
        age += 1
        truncated, chosen = age == PROBE["time_limit"], rng.randrange(2)
        masked = terminated or (truncated and stops_at_limit)
        target = reward + (0 if masked else gamma * q[following][chosen])
        q[state][action] += PROBE["step_size"] * (target - q[state][action])
        state, action = following, chosen
        if terminated or truncated:
            state, action, age = 0, rng.randrange(2), 0
    return [q[state][action] for state, action in PAIRS]


def double_q_errors(rng, collapsed):
    a, b, row = PROBE["action_values"], PROBE["second_action_values"], []
    for state, action in PAIRS:
        following, reward, terminated = step(rng, state, action)
        value = (
            max(b[following]) if collapsed else b[following][a[following].index(max(a[following]))]
        )
        row.append(reward + (0 if terminated else GAMMA * value) - a[state][action])
    return row


class TableChecks(ProgramTest):
    def rows(self, rows, form="{}", header=PAIR_HEADER):
        lines = [",".join(map(form.format, row)) for row in rows]
        return self.write("rows.csv", "\n".join([header, *lines]) + "\n")

    def check(self, path, estimator, *options, status=0, model="probe"):
        return self.run_json(
            "check", model, path, "--estimator", estimator, *options, status=status
        )

    def test_right_sarsa_passes_within_the_plan_and_never_fails_for_its_digits(self):
        rng, planned = (
            random.Random(0),
            self.run_json("plan", "probe", "--estimator", "sarsa")["rows"],
        )
        self.assertLessEqual(planned, 1000)
        tables = [sarsa_table(rng) for _ in range(planned)]
        for form in ["{}", "{:.2f}", "{:.0f}", "{:.3g}"]:
            self.check(self.rows(tables, form), "sarsa")

    def test_a_convention_is_named_and_passes_once_declared(self):
        rng = random.Random(1)
        path = self.rows([sarsa_table(rng, stops_at_limit=True) for _ in range(1500)])
        self.assertEqual(self.check(path, "sarsa", status=1)["cause"], "truncation-as-termination")
        self.check(path, "sarsa", "--convention", "truncation-as-termination", "--tolerance", 1)

    def test_an_unusual_discount_is_fitted(self):
        rng = random.Random(2)
        report = self.check(
            self.rows([sarsa_table(rng, 0.537) for _ in range(1000)]), "sarsa", status=1
        )
        self.assertEqual(report["cause"], "wrong-discount")
        self.assertAlmostEqual(report["discount"], 0.537, delta=0.02)

    def test_double_q_errors_as_batch_means(self):
        rng = random.Random(3)
        for collapsed, status, cause in [(False, 0, None), (True, 1, "double-q-collapsed")]:
            batches = [[double_q_errors(rng, collapsed) for _ in range(100)] for _ in range(300)]
            path = self.rows(
                [[sum(column) / 100 for column in zip(*batch, strict=True)] for batch in batches]
            )
            report = self.check(path, "double-q-error", "--batch", 100, status=status)
            self.assertEqual(report["cause"], cause)

    def test_rounding_that_hides_the_mean_is_inconclusive_and_no_failure(self):
        for reward, form in [(0.4, "{:.0f}"), (0.004, "{:.2f}"), (0.04, "{:.1f}"), (140, "{:.1g}")]:
            model = self.write("m.csv", f"state,next_state,probability,reward\na,b,1,{reward}\n")
            path = self.rows([[reward]] * 500, form, "a")
            report = self.check(path, "return", "--gamma", 0.9, model=model, status=3)
            self.assertTrue(report["needs_digits"])
            self.check(path, "return", "--gamma", 0.9, "--rounding", 0, model=model, status=1)

    def test_returns_that_are_whole_by_nature_can_fail(self):
        model = self.write("m.csv", "state,next_state,probability,reward\na,b,0.1,1\na,b,0.9,0\n")
        self.check(
            self.rows([[0]] * 2000, header="a"), "return", "--gamma", 1, model=model, status=1
        )

    def test_a_golden_file_keeps_the_probe_and_its_horizon_is_the_time_limit(self):
        golden, options = self.folder / "golden.json", ["--estimator", "td0"]
        for written, given in [([], []), (["--horizon", 7], ["--time-limit", 7])]:
            self.run_program("golden", "probe-tables", *written, "--out", golden)
            self.assertEqual(
                self.run_json("plan", golden, *options),
                self.run_json("plan", "probe", *options, *given),
            )

    def test_a_malformed_probe_is_refused_with_its_place(self):
        for key, value in [("step_size", 0), ("values", [1]), ("timelimit", 3), ("lambda", 2)]:
            path = self.write("m.json", json.dumps(CASE | {"probe": {key: value}}))
            result = self.run_program("plan", path, "--estimator", "td0", status=2)
            self.assertRegex(result.stderr, f"line 1.*{key}")


if __name__ == "__main__":
    unittest.main()
