"""Counterexamples to ten statements that introductory texts make without their conditions."""

import itertools
import unittest
from fractions import Fraction

from program import ProgramTest

HEADER = "state,action,next_state,probability,reward\n"


class Conditions(ProgramTest):
    def update(self, rule, quantity, **inputs):
        options = []
        for name, value in inputs.items():
            options.append("--" + name.strip("_").replace("_", "-"))
            options += [] if value is True else [value]
        exact = self.run_json("update", rule, *options)[quantity]["exact"]
        return Fraction(exact[0] if isinstance(exact, list) else exact)

    def estimate(self, probabilities, taken, return_, baseline):
        """One episode's estimate of dJ/dz1."""
        inputs = {"probabilities": probabilities, "taken": taken, "return_": return_}
        return self.update("baseline", "change", baseline=baseline, step_size=1, **inputs)

    def gradient(self, model, *options):
        rows = self.run_json("solve", model, "--show", "gradient", *options)["gradient"]["exact"]
        return [[entry and Fraction(entry) for entry in row] for row in rows]

    def findings(self, rows, status=0):
        table = "model,policy,gamma,quantity,state,given,printed\n" + "\n".join(rows)
        return self.run_json("claims", self.write("claims.csv", table), status=status)["claims"]

    def test_1_a_baseline_can_reverse_or_enlarge_an_update(self):
        changes = [self.estimate("0.3,0.7", 1, 10, b) / 100 for b in (0, 12, -10)]
        self.assertEqual(changes, [Fraction("0.07"), Fraction("-0.014"), Fraction("0.14")])

    def test_2_the_state_value_as_a_baseline_can_raise_the_variance(self):
        for baseline, variance in ((0, 0), (-8, Fraction(144, 25))):
            first = self.estimate("0.1,0.9", 1, 1, baseline)
            second = self.estimate("0.1,0.9", 2, -9, baseline)
            mean = (first + 9 * second) / 10
            self.assertEqual(mean, Fraction(9, 10))
            self.assertEqual((first**2 + 9 * second**2) / 10 - mean**2, variance)

    def test_3_the_batch_mean_as_a_baseline_shrinks_the_gradient(self):
        returns = {1: 1, 2: 0}  # two equally likely actions, so dJ/dz1 = 1/4
        for n in (2, 3):
            total = Fraction(0)
            for batch in itertools.product(returns, repeat=n):
                mean = Fraction(sum(returns[action] for action in batch), n)
                total += sum(self.estimate("1/2,1/2", a, returns[a], mean) for a in batch) / n
            self.assertEqual(total / 2**n, Fraction(1, 4) * (n - 1) / n)

    def test_4_later_steps_need_their_discount_and_visits_are_summed(self):
        # Only the episode a1, a1 pays; it has probability 1/4, and s2 is its step 1.
        step = {"probabilities": "1/2,1/2", "taken": 1, "return_": 1, "step_size": 1}
        true = self.gradient("nota-thomas", "--gamma", "1/2")[1][0]
        self.assertEqual(true, Fraction(1, 16))
        self.assertEqual(self.update("reinforce", "change", time=1, gamma="1/2", **step) / 4, true)
        self.assertEqual(self.update("reinforce", "change", **step) / 4, Fraction(1, 8))
        self.assertEqual(sum(row[1] for row in self.gradient("short-corridor")[:3]), 2)
        [length] = self.findings(["short-corridor,uniform,,episode_length,1,,12"])
        self.assertEqual(length["verdict"], "exact")

    def test_5_a_wrong_critic_reverses_the_gradient(self):
        model = self.write("m.csv", HEADER + "s,a,x,1,0\ns,b,y,1,0\nx,a,end,1,1\ny,a,end,1,0\n")
        start = self.write("start.csv", "state,probability\ns,1\n")
        self.assertEqual(self.gradient(model, "--gamma", 1, "--start", start)[0][0], Fraction(1, 4))
        step = {"probabilities": "1/2,1/2", "value": "1/2", "reward": 0, "gamma": 1, "step_size": 1}
        for critic, mean in (((1, 0), Fraction(1, 4)), ((0, 1), Fraction(-1, 4))):
            changes = [
                self.update("actor-critic", "change", taken=taken, next_value=value, **step)
                for taken, value in enumerate(critic, 1)
            ]
            self.assertEqual(sum(changes) / 2, mean)

    def test_6_a_constant_step_size_never_settles(self):
        for alpha in (Fraction(1, 2), Fraction(1, 10)):
            step = {"gamma": 1, "terminated": True, "step_size": alpha}
            kept = self.update("td0", "new_value", value=1, reward=0, **step)
            added = self.update("td0", "new_value", value=0, reward=1, **step)
            # With a reward of ±1, the lasting variance x solves x = kept² x + added².
            self.assertEqual(added**2 / (1 - kept**2), alpha / (2 - alpha))

    def test_7_a_task_without_end_has_no_undiscounted_values(self):
        result = self.run_program("solve", "ring", "--gamma", 1, status=2)
        self.assertRegex(result.stderr, "infinite|undefined")
        self.assertEqual(self.findings(["ring,,,gain,A,,1/3"])[0]["verdict"], "exact")

    def test_8_a_terminal_target_is_the_reward_alone(self):
        step = {"value": 2, "reward": 1, "gamma": "0.9", "next_value": 3, "step_size": "0.5"}
        for rule in ("td0", "q-learning"):
            self.assertEqual(self.update(rule, "target", **step), Fraction("3.7"))
            self.assertEqual(self.update(rule, "target", terminated=True, **step), 1)

    def test_9_q_learning_needs_every_pair_and_steps_that_shrink_slowly(self):
        # Action a pays 0.6 and b pays 1, at once. With steps 1/4, 1/9, ..., Q(b) stays below 1/2
        # however often b is tried, and so below Q(a) after one full step; untried, it stays 0.
        self.write("m.csv", HEADER + "s,a,end,1,0.6\ns,b,end,1,1\n")
        step = {"gamma": 1, "terminated": True}
        q_a = self.update("q-learning", "new_value", value=0, reward="0.6", step_size=1, **step)
        q_b = Fraction(0)
        for n in range(2, 12):
            size = Fraction(1, n**2)
            q_b = self.update(
                "q-learning", "new_value", value=q_b, reward=1, step_size=size, **step
            )
            self.assertEqual(q_b, Fraction(1, 2) - Fraction(1, 2 * n))
        greedy = "a" if q_a > q_b else "b"
        [finding] = self.findings([f"m.csv,,1,optimal_action,s,,{greedy}"], status=1)
        self.assertEqual(finding["true"], {"actions": ["b"]})

    def test_10_small_changes_do_not_mean_a_small_error(self):
        self.write("m.csv", HEADER + "s,stay,s,1,0.001\n")
        rows = [
            "m.csv,,0.999,sweeps,,tolerance=0.01,1",
            "m.csv,,0.999,v,s,sweeps=1,0.001",
            "m.csv,,0.999,v,s,,1",
            "haddad-monmege,,,sweeps,,tolerance=0.001,10",
            "haddad-monmege,,,v,10,sweeps=10,1/1024",
            "haddad-monmege,,,v,10,,1/2",
        ]
        self.assertEqual([finding["verdict"] for finding in self.findings(rows)], ["exact"] * 6)


if __name__ == "__main__":
    unittest.main()
