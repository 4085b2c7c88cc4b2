"""Formulas in files, against Python's decimal module and closed forms."""

import decimal
import json
import unittest
from decimal import Decimal
from pathlib import Path

import jsonschema
from program import ProgramTest

decimal.getcontext().prec = 400
HEADER = "state,action,next_state,probability,reward,terminated\n"
E = Decimal(1).exp()
ROOT2 = Decimal(2).sqrt()


class FormulaTest(ProgramTest):
    def model(self, *rows):
        return self.write("model.csv", HEADER + "\n".join(rows) + "\n")

    def paying(self, reward):
        return self.model(f'a,x,a,1,"{reward}",1')

    def assert_encloses(self, values, index, truth, digits):
        lower, upper = values["lower"], values["upper"]
        for place in index:
            lower, upper = lower[place], upper[place]
        self.assertTrue(Decimal(lower) <= truth <= Decimal(upper), (lower, truth, upper))
        self.assertLessEqual(Decimal(upper) - Decimal(lower), Decimal(10) ** -digits)

    def proven(self, *arguments):
        """The answers of solve and of a golden file that passed verify."""
        path = self.folder / "golden.json"
        self.run_program("golden", *arguments, "--out", path)
        self.run_program("verify", path)
        return [self.run_json("solve", *arguments), json.loads(path.read_text())]

    def test_values_of_formulas(self):
        for text, truth in {
            "sqrt(2)": ROOT2,
            "\u2212sqrt(2)": -ROOT2,
            "exp(-3)*3^2/2": 9 / E**3 / 2,
            "poisson(3, 2)": 9 / E**3 / 2,
            "poisson_tail(3, 3)": 1 - Decimal("8.5") / E**3,
            "-2**2 + log(2)": Decimal(2).ln() - 4,
            "1e80*(exp(1e-80) - 1)": (Decimal("1e-80").exp() - 1) * 10**80,
            "2^(1/3)": (Decimal(2).ln() / 3).exp(),
        }.items():
            answer = self.run_json("solve", self.paying(text), "--gamma", 0, "--digits", 200)
            self.assert_encloses(answer["v"], [0], truth, 200)

    def test_plainly_rational_formulas_stay_exact(self):
        exact = {"sqrt(4/9)": "2/3", "1-1/3": "2/3", "2^3^2": "512", "poisson_tail(3, 0)": "1"}
        for text, value in exact.items():
            answer = self.run_json("solve", self.paying(text), "--gamma", 0, "--exact")
            self.assertEqual(answer["v"]["exact"], [value])

    def test_bad_formulas_are_refused_with_their_line(self):
        for text, cause in {
            "sqrt(-1)": "negative",
            "log(0)": "logarithm",
            "1/(1-1)": "divides by 0",
            "sqrt(2": "expected",
            "sin(1)": "expected",
            "sqrt(2)^2-2": "cannot be told from 0",
            "exp(1e30)": "1e5000",
            "exp(-1e30)": "1e5000",
            "9^9^9": "exponent",
            "poisson(3, 1/2)": "whole number",
            "(" * 500 + "1+1" + ")" * 500: "nest",
            "2024-01-03": "not a finite number",
            "(5)": "not a finite number",
        }.items():
            message = self.run_program("solve", self.paying(text), "--gamma", 0, status=2).stderr
            self.assertIn(cause, message)
            self.assertIn("line 2", message)

    def test_what_cannot_be_proven_is_refused(self):
        def refusal(model, *options):
            return self.run_program("solve", model, *options, status=2).stderr

        self.assertIn("--digits", refusal(self.paying("sqrt(2)"), "--gamma", 0, "--exact"))
        short = self.model("a,x,a,exp(-1),0,0", "a,x,a,0.6321205588,1,1")
        self.assertIn("sum to 1 -", refusal(short, "--gamma", 0))
        cycle = self.model("a,x,b,1,sqrt(8),0", "b,x,a,1,-2*sqrt(2),0", "b,y,b,1,5,1")
        self.assertIn("cancel", refusal(cycle, "--gamma", 1, "--policy", "optimal"))
        self.assertIn("no proven bound", refusal(cycle, "--average", "--show", "bias"))

    def test_an_episode_of_e_to_the_200_steps(self):
        model = self.model("a,x,a,1 - exp(-200),sqrt(2),0", "a,x,a,exp(-200),sqrt(2),1")
        for policy in ("uniform", "optimal"):
            for answer in self.proven(model, "--gamma", 1, "--policy", policy, "--digits", 60):
                self.assert_encloses(answer["v"], [0], ROOT2 * E**200, 60)

    def test_long_run_shares_of_a_slow_chain(self):
        model = self.model(
            "a,x,a,1-exp(-90),1,0",
            "a,x,b,exp(-90),1,0",
            "b,x,b,1-exp(-91),0,0",
            "b,x,a,exp(-91),0,0",
        )
        answer = self.run_json("solve", model, "--average", "--show", "gain,stationary")
        for quantity in ("gain", "stationary"):
            self.assert_encloses(answer[quantity], [0], 1 / (1 + E), 30)

    def test_a_tie_between_unlike_formulas_keeps_both_actions(self):
        model = self.model(
            "a,x,a,1,log(6),1", "a,y,a,1,log(2)+log(3),1", "a,z,a,1,1.79,1", "a,wait,a,1,0,0"
        )
        for answer in self.proven(model, "--gamma", 1, "--policy", "optimal"):
            self.assertEqual(answer["optimal_actions"], [["x", "y", "wait"]])

    def test_logits(self):
        model = self.model("a,x,a,1,1,1", "a,y,a,1,0,1", "a,z,a,1,9,1")
        start = self.write("start.csv", "state,probability\na,1\n")
        table = "state,action,logit\na,x,{}\na,y,1000\na,z,-inf\n"
        policy = self.write("policy.csv", table.format(1001))
        options = [model, "--gamma", 1, "--policy", policy, "--start", start]
        share = E / (1 + E)
        for answer in self.proven(*options, "--show", "v,gradient", "--digits", 100):
            self.assert_encloses(answer["v"], [0], share, 100)
            self.assert_encloses(answer["gradient"], [0, 0], share * (1 - share), 100)
        self.write("policy.csv", table.format(1000))
        self.assertEqual(self.run_json("solve", *options)["v"]["exact"], ["1/2"])

    def test_the_growth_model(self):
        """QuantEcon's, from the lecture Discrete State Dynamic Programming."""
        rows = [
            f"{stock},{stored},{stored + output},1/11,sqrt({stock - stored}),0"
            for stock in range(16)
            for stored in range(min(stock, 5) + 1)
            for output in range(11)
        ]
        for answer in self.proven(self.model(*rows), "--gamma", 0.9, "--policy", "optimal"):
            self.assertEqual("".join(answer["policy"]), "0000111223345555")
            values = [round(answer["v"]["float"][stock], 8) for stock in (0, 1, 2, 15)]
            self.assertEqual(values, [19.01740222, 20.01740222, 20.43161578, 23.27761762])

    def test_a_golden_file_keeps_its_formulas_and_answers_for_them(self):
        model = self.model('a,x,a,"poisson(1, 0)",sqrt(2),0', "a,x,b,1 - exp(-1),0,1")
        start = self.write("start.json", '{"a": "sqrt(1/2)", "b": "1 - sqrt(1/2)"}')
        golden = self.proven(model, "--gamma", 1, "--start", start, "--digits", 80)[1]
        jsonschema.validate(golden, json.loads(Path("golden/schema/v1.schema.json").read_text()))
        self.assertEqual(golden["model"]["outcomes"][0][3:5], ["poisson(1, 0)", "sqrt(2)"])
        self.assertEqual(golden["question"]["start"]["a"], "sqrt(1/2)")
        golden["model"]["outcomes"][0][4] = "sqrt(2 + 1e-75)"
        self.run_program("verify", self.write("changed.json", json.dumps(golden)), status=1)

    def test_an_exact_file_cannot_hold_a_formula(self):
        golden = self.proven(self.paying("3"), "--gamma", 0)[1]
        del golden["moments"]
        golden["certificate"] = {}
        self.run_program("verify", self.write("plain.json", json.dumps(golden)))
        golden["model"]["outcomes"][0][4] = "3 + exp(-999)"
        self.run_program("verify", self.write("changed.json", json.dumps(golden)), status=1)


if __name__ == "__main__":
    unittest.main()
