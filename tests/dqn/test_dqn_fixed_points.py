"""DQN's fixed points against their definition, in fractions, and against bisection in floats."""

import json
import random
import unittest
from fractions import Fraction
from pathlib import Path

from program import ProgramTest

HEADER = "state,action,next_state,probability,reward,terminated\n"


class Equations:
    """The targets that each entry is drawn to, from a sheet's own model and settings."""

    def __init__(self, sheet):
        self.states, self.actions = sheet["axes"]["state"], sheet["axes"]["action"]
        self.settings = sheet["settings"]
        self.fault = self.settings.get("fault")
        self.gamma = Fraction(self.settings["discount"]["exact"])
        self.delta = Fraction(self.settings.get("delta", {"exact": 10**9})["exact"])
        self.initial = self.by_state("initial")
        self.start = self.by_state("start")
        self.rows = {}
        for state, action, following, chance, reward, *ends in sheet["model"]["outcomes"]:
            row = str(following), Fraction(chance), Fraction(reward), any(ends)
            self.rows.setdefault((str(state), str(action)), []).append(row)
        self.cut = self.cut_shares()

    def by_state(self, name):
        texts = self.settings.get(name, {"exact": [0] * len(self.states)})["exact"]
        return dict(zip(self.states, map(Fraction, texts), strict=True))

    def table(self, cells):
        return {
            (state, action): Fraction(text)
            for state, line in zip(self.states, cells, strict=True)
            for action, text in zip(self.actions, line, strict=True)
            if text is not None
        }

    def cut_shares(self):
        """Follows every path to the time limit."""
        acting = self.table(self.settings["behaviour"]["exact"])
        visits, last = dict.fromkeys(self.states, 0), dict.fromkeys(self.states, 0)

        def walk(state, weight, left):
            visits[state] += weight
            if left == 1:
                last[state] += weight
                return
            for action in self.actions:
                for following, chance, _, ends in self.rows.get((state, action), []):
                    if not ends:
                        walk(following, weight * acting[state, action] * chance, left - 1)

        for state in self.states if "time_limit" in self.settings else []:
            walk(state, self.start[state], self.settings["time_limit"])
        return {state: Fraction(last[state], visits[state] or 1) for state in self.states}

    def value(self, q, state):
        entries = [q[state, action] for action in self.actions if (state, action) in q]
        if not entries or self.fault == "target-copy-wrong:never-refreshed":
            return self.initial[state]
        if self.fault == "max-over-illegal-actions" and len(entries) < len(self.actions):
            entries.append(self.initial[state])
        return max(entries)

    def targets(self, q, pair):
        for following, chance, reward, ends in self.rows[pair]:
            usual = self.value(q, following)
            if ends:
                yield chance, reward + self.gamma * usual * (self.fault == "terminal-bootstrapped")
                continue
            cut = self.cut[pair[0]]
            at_limit = {
                "truncation-as-termination": [(1, 0)],
                "bootstrap-from-current-state": [(1, self.value(q, pair[0]))],
                "bootstrap-from-reset-observation": [
                    (share, self.value(q, state)) for state, share in self.start.items()
                ],
            }.get(self.fault, [(1, usual)])
            yield chance * (1 - cut), reward + self.gamma * usual
            for share, value in at_limit:
                yield chance * cut * share, reward + self.gamma * value

    def pull(self, q, pair, x):
        return sum(p * max(-self.delta, min(self.delta, y - x)) for p, y in self.targets(q, pair))

    def by_bisection(self, side):
        """Repeats the lowest or the highest root of every entry, from zero."""
        q, delta = dict.fromkeys(self.rows, 0.0), float(self.delta)
        for _ in range(170):
            for pair in q:
                targets = [(float(p), side * y) for p, y in self.targets(q, pair)]
                low, high = -1000.0, 1000.0
                for _ in range(40):
                    x = (low + high) / 2
                    pull = sum(p * max(-delta, min(delta, y - x)) for p, y in targets)
                    low, high = (x, high) if pull > 1e-12 else (low, x)
                q[pair] = side * high
        return q


class FixedPoints(ProgramTest):
    def assert_proven(self, sheet):
        """Each entry is a root, and anything further out is pulled back."""
        equations = Equations(sheet)
        for name, side in ("least", 1), ("greatest", -1):
            q = equations.table(sheet["results"][name]["exact"])
            self.assertEqual(q.keys(), equations.rows.keys())
            for pair, x in q.items():
                self.assertEqual(equations.pull(q, pair, x), 0)
                self.assertGreater(side * equations.pull(q, pair, x - Fraction(side, 10**80)), 0)

    def ends(self, rows, *options, gamma="0.8"):
        model = self.write("model.csv", HEADER + rows)
        results = self.run_json("dqn", model, "--gamma", gamma, *options)["results"]
        return results["least"]["exact"][0][0], results["greatest"]["exact"][0][0]

    def test_the_golden_files(self):
        paths = sorted(Path("golden/methods/dqn").glob("*.json"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                sheet = json.loads(path.read_text())
                self.assert_proven(sheet)
                equations = Equations(sheet)
                for name, side in ("least", 1), ("greatest", -1):
                    stored = equations.table(sheet["results"][name]["exact"])
                    for pair, x in equations.by_bisection(side).items():
                        self.assertAlmostEqual(x, float(stored[pair]), delta=1e-5)

    def test_a_rare_reward_counts_for_a_ninth(self):  # 0.1 δ = 0.9 q
        rows = "s,a,end,0.1,10,1\ns,a,end,0.9,0,1\n"
        self.assertEqual(self.ends(rows, "--loss", "squared"), ("1", "1"))
        self.assertEqual(self.ends(rows, "--loss", "huber"), ("1/9", "1/9"))
        self.assertEqual(self.ends(rows, "--loss", "huber", "--delta", "1e400"), ("1", "1"))

    def test_even_odds_leave_an_interval(self):
        rows = "s,a,s,1/2,10,{0}\ns,a,s,1/2,-10,{0}\n"
        self.assertEqual(self.ends(rows.format(1), "--loss", "huber"), ("-9", "9"))
        self.assertEqual(self.ends(rows.format(0), "--loss", "huber"), ("-45", "45"))  # 9 / (1 - γ)

    def test_odds_that_doubles_take_for_even(self):
        more = Fraction(1, 2) + Fraction(1, 10**30)
        rows = f"s,a,s,{more},10,0\ns,a,s,{1 - more},-10,0\n"
        only = str(5 * (10 - (1 - more) / more))
        self.assertEqual(self.ends(rows, "--loss", "huber"), (only, only))

    def test_sizes_beyond_doubles(self):
        rows = "s,a,s,1/2,1e400,0\ns,a,s,1/2,0,0\n"
        self.assertEqual(self.ends(rows, "--loss", "huber"), ("5", str(5 * (10**400 - 1))))

    def test_random_models(self):
        draws = random.Random(1)
        for _ in range(60):
            rows = "".join(
                f"{state},{action},{draws.randrange(5)},1/{count},{draws.randint(-6, 6)},"
                f"{int(draws.random() < 0.1)}\n"
                for state in range(5)
                for action in range(draws.randint(1, 3))
                for count in [draws.randint(1, 4)]
                for _ in range(count)
            )
            gamma = draws.choice(["0", "0.5", "0.9", "0.99", "0.999"])
            options = "--loss", "huber", "--delta", draws.choice(["1e-25", "0.1", "1", "3"])
            model = self.write("model.csv", HEADER + rows)
            self.assert_proven(self.run_json("dqn", model, "--gamma", gamma, *options))

    def test_a_large_answer_is_enclosed(self):  # no error reaches this δ, so the answer is q*
        model = "garnet:states=1500"
        huber = self.run_json("dqn", model, "--loss", "huber", "--delta", "1e6")["results"]["least"]
        q = self.run_json("solve", model, "--policy", "optimal", "--digits", 50)["q"]
        checked = 0
        for lines in zip(huber["lower"], q["lower"], huber["upper"], strict=True):
            for texts in zip(*lines, strict=True):
                if texts[0] is not None:
                    lower, value, upper = map(Fraction, texts)
                    self.assertTrue(
                        lower - Fraction(1, 10**45) <= value <= upper < lower + Fraction(1, 10**28)
                    )
                    checked += 1
        self.assertGreater(checked, 1000)

    def test_refusals(self):
        for options, words in (
            ("--loss huber --gamma 1", "below 1"),
            ("--loss l1", "choose from squared, huber"),
            ("--loss squared --delta 2", "does not apply"),
            ("--loss huber --delta 0", "above 0"),
            ("--loss huber --fault truncation-as-termination", "--time-limit"),
            ("--loss huber --fault target-not-detached", "replay catches it"),
            ("--loss huber --fault truncation-as-termination --time-limit 100000", "too long"),
        ):
            self.assertIn(
                words, self.run_program("dqn", "jackpot", *options.split(), status=2).stderr
            )

    def judge(self, model, row, *options, status):
        rows = self.write("rows.csv", row[0] + "\n" + (row[1] + "\n") * 7)
        common = "--policy", "optimal", "--tolerance", "0.1"
        return self.run_json("accuracy", model, rows, *common, *options, status=status)

    def test_accuracy_measures_from_the_interval(self):
        model = self.write("coin.csv", HEADER + "s,a,end,1/2,10,1\ns,a,end,1/2,-10,1\n")
        for value, status in ("-9.05", 0), ("3", 0), ("9.05", 0), ("9.2", 1), ("nan", 1):
            self.judge(model, ("s:a", value), "--gamma", "0.8", "--loss", "huber", status=status)
        self.judge(model, ("s:a", "3"), "--gamma", "0.8", "--loss", "squared", status=1)

    def test_accuracy_names_faults_of_the_reference_learner(self):
        paths = [self.folder / name for name in ("log.csv", "q0.csv", "q1.csv")]
        task = "--loss", "huber", "--time-limit", 4
        for fault in (
            None,
            "truncation-as-termination",
            "bootstrap-from-reset-observation",
            "target-copy-wrong:never-refreshed",
        ):
            # With steps of 0.005 for each sample, the gamble's entry has a deviation near 0.02.
            self.run_program(
                *("sample", "jackpot", "--learner", "dqn", *task, "--epsilon", 1, "--initial", 0),
                *(
                    "--steps",
                    40000,
                    "--step-size",
                    "0.005",
                    "--batch-size",
                    1,
                    "--buffer-size",
                    10000,
                ),
                *("--out", paths[0], "--initial-out", paths[1], "--final-out", paths[2]),
                *(("--fault", fault) if fault else ()),
            )
            cells = [line.split(",") for line in paths[2].read_text().split()[1:]]
            row = ",".join(f"{s}:{a}" for s, a, _ in cells), ",".join(x for _, _, x in cells)
            report = self.judge(
                "jackpot", row, *task, "--behaviour", "uniform", status=int(bool(fault))
            )
            self.assertEqual(report["cause"], fault and fault.split(":")[0])


if __name__ == "__main__":
    unittest.main()
