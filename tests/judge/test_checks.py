"""check, sample and selfcheck, on rows from code that shares nothing with them."""

import json
import random
import struct
import unittest

from program import ProgramTest

# (state, action): (next state, probability, reward, terminated)
LOOP = {
    (0, 0): [(0, 0.5, 0, 0), (1, 0.5, 1, 0)],
    (0, 1): [(2, 0.75, -1, 0), (0, 0.25, 2, 0)],
    (1, 0): [(0, 0.5, 2, 0), (2, 0.5, 0, 0)],
    (1, 1): [(1, 0.75, 1, 0), (2, 0.25, -2, 1)],
    (2, 0): [(0, 0.75, 0, 0), (2, 0.25, 4, 1)],
    (2, 1): [(1, 0.5, -1, 0), (2, 0.5, 3, 0)],
}


def f32(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def step(rng, state, action):
    first, second = LOOP[state, action]
    following, _, reward, terminated = first if rng.random() < first[1] else second
    return following, reward, terminated


def td0_table(rng, masks):
    v, state = [0.0] * 3, 0
    for _ in range(100):
        following, reward, ended = step(rng, state, rng.randrange(2))
        target = reward + (0 if ended and masks else 0.9 * v[following])
        v[state] = f32(v[state] + 0.1 * (target - v[state]))
        state = 0 if ended else following
    return v


class Checks(ProgramTest):
    def table(self, name, header, rows, form="{}"):
        lines = [
            ",".join(form.format(x) if isinstance(x, float) else str(x) for x in row)
            for row in rows
        ]
        return self.write(name, "\n".join([header, *lines]) + "\n")

    def test_td0_in_float32_with_some_columns_and_few_digits(self):
        rng = random.Random(0)
        for masks, status, cause in [(True, 0, None), (False, 1, "terminal-bootstrapped")]:
            tables = [td0_table(rng, masks) for _ in range(8000)]
            rows = self.table("rows.csv", "2,0", [(v[2], v[0]) for v in tables], "{:.3f}")
            report = self.run_json(
                "check", "loop", rows, "--estimator", "td0", "--steps", 100, status=status
            )
            self.assertEqual(report["cause"], cause)

    def test_a_return_without_noise_survives_printing_but_not_a_fault(self):
        model = self.write("m.csv", "state,next_state,probability,reward\na,b,1,1/3\nb,c,1,7\n")
        value = 1 / 3 + 0.9 * 7
        cases = [(value, form, 0) for form in ["{:.1f}", "{:.2f}", "{:.3g}", "{:e}"]]
        for x, form, status in [*cases, (f32(value), "{}", 0), (value * 1.001, "{}", 1)]:
            rows = self.table("rows.csv", "a", [(x,)] * 200, form)
            self.run_program(
                "check", model, rows, "--gamma", 0.9, "--estimator", "return", status=status
            )

    def test_more_rows_are_asked_for_and_then_suffice(self):
        path, options = self.folder / "rows.csv", ["--estimator", "return"]
        self.run_program("sample", "loop", *options, "--rows", 100, "--out", path)
        more = self.run_json("check", "loop", path, *options, status=3)["more_rows"]
        self.run_program("sample", "loop", *options, "--rows", 100 + more, "--out", path)
        self.run_program("check", "loop", path, *options)

    def test_a_convention_passes_once_declared(self):
        path, options = self.folder / "rows.csv", ["--estimator", "reinforce", "--baseline", "v"]
        self.run_program(
            "sample", "loop", *options, "--fault", "gamma-t-dropped", "--rows", 30000, "--out", path
        )
        self.assertEqual(
            self.run_json("check", "loop", path, *options, status=1)["cause"], "gamma-t-dropped"
        )
        self.run_program(
            "check", "loop", path, *options, "--convention", "gamma-t-dropped", "--tolerance", 0.5
        )

    def test_bad_rows_and_settings_are_refused(self):
        for text, options, message in [
            ("0\n", ["return"], "no row"),
            ("0\n1\n", ["reinforce"], "state:action"),
            ("0\n1\n", ["return", "--steps", 5], "does not apply"),
            ("0\n1\n", ["td0", "--step-size", 2], "at most 1"),
            ("0\n1\n", ["td0", "--convention", "wrong-discount"], "not a convention"),
            ("0:0\n1\n", ["q-learning-error"], "--tolerance"),
        ]:
            result = self.run_program(
                "check", "loop", self.write("r.csv", text), "--estimator", *options, status=2
            )
            self.assertIn(message, result.stderr)

    def test_episodes_without_an_end_are_refused(self):
        result = self.run_program(
            "sample", "gridworld-5x5", "--gamma", 1, "--estimator", "return", status=2
        )
        self.assertIn("never end", result.stderr)

    def test_stated_results_of_a_golden_file_do_not_sway_the_verdict(self):
        golden, rows = self.folder / "golden.json", self.folder / "rows.csv"
        self.run_program("golden", "loop", "--out", golden)
        self.run_program("sample", golden, "--estimator", "return", "--rows", 50000, "--out", rows)
        honest = self.run_json("check", golden, rows, "--estimator", "return")
        content = json.loads(golden.read_text())
        content["v"] = content["moments"]["return"]["mean"] = {
            "float": [9.0] * 3,
            "exact": ["9"] * 3,
        }
        golden.write_text(json.dumps(content))
        self.assertEqual(self.run_json("check", golden, rows, "--estimator", "return"), honest)

    def test_a_baseline_that_was_not_declared_does_not_fail(self):
        rows, rule = self.folder / "rows.csv", ("--estimator", "reinforce")
        self.run_program("sample", "probe", *rule, "--baseline", 30, "--rows", 20000, "--out", rows)
        self.assertTrue(self.run_json("check", "probe", rows, *rule, status=3)["needs_baseline"])
        header, *lines = rows.read_text().split()
        shifted = [",".join(str(float(x) + 5) for x in line.split(",")) for line in lines]
        rows.write_text("\n".join([header, *shifted]))
        self.run_program("check", "probe", rows, *rule, status=1)

    def test_equal_rows_point_to_the_seed(self):
        rows = self.write("rows.csv", "0\n" + "1.2345\n" * 600)
        result = self.run_program("check", "loop", rows, "--estimator", "return", status=1)
        self.assertIn("seed", result.stdout)

    def test_a_policy_that_changes_with_the_steps_left_is_not_guessed(self):
        # Waiting twice and then cashing in pays 5; waiting throughout pays 3.
        header = "state,action,next_state,probability,reward,terminated\n"
        model = self.write("m.csv", header + "s,wait,s,1,1,0\ns,cash,s,1,3,1\n")
        golden, rows = self.folder / "g.json", self.write("rows.csv", "s\n" + "5.000000\n" * 500)
        question = ("--gamma", 1, "--policy", "optimal", "--out", golden)
        self.run_program("golden", model, "--horizon", 3, *question)
        result = self.run_program("check", golden, rows, "--estimator", "return", status=2)
        self.assertIn("steps left", result.stderr)
        self.run_program("golden", model, "--horizon", 1, *question)
        self.run_program("check", golden, rows, "--estimator", "return", status=1)

    def test_selfcheck(self):
        checks = self.run_json("selfcheck")["checks"]
        failed = {check["subject"] for check in checks if check["verdict"] != "pass"}
        subjects = {check["subject"] for check in checks}
        self.assertEqual(failed, {name for name in subjects if name.startswith("faulty ")})
        self.assertGreater(failed, {"faulty TD(0)", "faulty Q-learning", "faulty REINFORCE"})


if __name__ == "__main__":
    unittest.main()
