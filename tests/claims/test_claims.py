"""The commands claims and update, as a reader uses them."""

import unittest
from fractions import Fraction

from program import ProgramTest

COLUMNS = "model,policy,gamma,quantity,state,action,given,printed\n"
OUTCOMES = "state,action,next_state,probability,reward\n"

# Every built-in figure that differs, with the true one from an independent computation.
DIFFERING = [
    ("forest", "21.81408652334702", "wrong", 26.244),
    ("forest", "25.054086523347017", "wrong", 29.484),
    ("forest", "29.054086523347017", "wrong", 33.484),
    ("forest", "5.93215488", "wrong", 74.6496),
    ("forest", "9.38815488", "wrong", 78.1056),
    ("forest", "13.38815488", "wrong", 82.1056),
    ("puterman", "-8.5665053", "wrong", -8.571429),
    ("puterman", "-19.99507673", "wrong", -20),
    ("puterman", "-8.57142826", "wrong", -8.571429),
    ("puterman", "-19.99999965", "wrong", -20),
    ("world-4x3-3e", "-1.6284", "wrong", -1.649707),
    ("world-4x3-3e", "-0.4278", "wrong", -0.452624),
    ("world-4x3-4e", "-0.0273", "cut_short", -0.027357),
    ("student-mdp", "8.4", "wrong", 9.4),
    *[("gridworld-4x4", "-1.7", "tie", -1.75)] * 4,
    ("blackjack", "-0.27726", "wrong", -0.277204),
    ("dyna-maze", "about 1700", "wrong", 868.725428),
    ("access-control", "about 2.31", "wrong", 2.747642),
    ("short-corridor", "about -11.6", "cut_short", -11.656854),
]


class Claims(ProgramTest):
    def check(self, *rows, status=0):
        path = self.write("claims.csv", COLUMNS + "\n".join(rows))
        return self.run_json("claims", path, status=status)["claims"]

    def verdicts(self, *rows, status=0):
        return [claim["verdict"] for claim in self.check(*rows, status=status)]

    def test_the_built_in_claims_flag_just_the_known_differences(self):
        claims = self.run_json("claims")["claims"]
        self.assertGreater(sum("not printed" not in claim["source"] for claim in claims), 200)
        agreeing = ("exact", "rounded", "holds", "floating_point")
        differing = [
            (claim["model"], claim["printed"], claim["verdict"], round(claim["true"]["float"], 6))
            for claim in claims
            if claim["verdict"] not in agreeing
        ]
        self.assertCountEqual(differing, DIFFERING)
        for claim in claims:
            if claim.get("model", "six-cell") == "six-cell":
                self.assertEqual(claim["verdict"], "exact", claim)

    def test_only_a_wrong_claim_fails(self):
        row = "puterman,optimal,,v,0,,,"  # -60/7
        figures = ["-60/7", "-8.57", "-8.5", "-8.571428571428555", "< -8"]
        self.assertEqual(
            self.verdicts(*[row + figure for figure in figures]),
            ["exact", "rounded", "cut_short", "floating_point", "holds"],
        )
        [wrong] = self.check(row + "-8.58", status=1)
        self.assertEqual((wrong["line"], wrong["true"]["exact"]), (2, "-60/7"))
        text = self.run_program("claims", self.folder / "claims.csv", status=1).stdout
        self.assertRegex(text, r"v\(0\), optimal +-8.58 +-60/7 ≈ -8.571429 +WRONG")

    def test_files_are_found_beside_the_claims(self):
        self.write("m.csv", OUTCOMES + "s,a,end,1,1\ns,b,end,1,-9\n")
        self.write("p.csv", "state,action,probability\ns,a,0.1\ns,b,0.9\n")
        self.write("start.csv", "state,probability\ns,1\n")
        table = "model,policy,gamma,start,quantity,state,action,printed\n" + "".join(
            f"m.csv,p.csv,1,start.csv,{rest}\n"
            for rest in ("J,,,-8", "gradient,s,a,0.9", "variance,s,,9", "advantage,s,b,-1")
        )
        self.assertEqual(self.run_json("claims", self.write("c.csv", table))["counts"]["exact"], 4)

    def test_each_setting_makes_its_own_question(self):
        rows = ["sweeps=1,-1", "sweeps=1 in-place,-5/4", "horizon = 2,-2", ",-20"]
        rows = [f"gridworld-4x4,uniform,,v,2,,{row}" for row in rows]
        rows += ["gridworld-4x4,uniform,0,v,2,,,-1", "gridworld-4x4,optimal,,v,2,,,-2"]
        self.assertEqual(self.verdicts(*rows), ["exact"] * 6)

    def test_precision_rises_until_the_verdict_is_proven(self):
        self.write("near.csv", OUTCOMES + "s,a,end,1,0.25+sqrt(2)*1e-200\n")
        self.assertEqual(
            self.verdicts("near.csv,,1,v,s,,,0.3", "near.csv,,1,v,s,,,0.2"),
            ["rounded", "cut_short"],
        )
        # Enclosures come first on a model of this size, and only fractions show a tie: 1/20.
        row = "random-walk:states=399,,,v,210,,,"
        self.assertEqual(self.verdicts(row + "0.1", row + "0.05"), ["tie", "exact"])

    def test_what_no_enclosure_can_decide_is_not_guessed(self):
        self.write("m.csv", OUTCOMES + "s,a,t,1,sqrt(2)\nt,a,end,1,1/4-sqrt(2)\n")
        rows = [f"m.csv,,1,v,s,,,{figure}" for figure in ("0.25", "0.2", "1/4")]
        self.assertEqual(self.verdicts(*rows, status=3), ["rounded", "undecided", "undecided"])

    def test_a_figure_that_depends_on_how_ties_fall_is_not_called_wrong(self):
        self.write("m.csv", OUTCOMES + "s,a,end,1,0\ns,b,end,0.5,1\ns,b,end,0.5,-1\n")
        rows = [f"m.csv,optimal,1,variance,s,,,{figure}" for figure in (0, 1)]
        self.assertCountEqual(self.verdicts(*rows, status=3), ["exact", "undecided"])

    def test_optimal_actions(self):
        rows = [f"gambler,,,optimal_action,64,,,{stake}" for stake in (11, 14, 36, 12)]
        rows += ["growth,,,optimal_action,9,,,3", "growth,,,optimal_action,9,,,2"]
        self.assertEqual(
            self.verdicts(*rows, status=1), ["exact"] * 3 + ["wrong", "exact", "wrong"]
        )

    def test_all_eight_policy_changes_of_the_4x3_world(self):
        changes = "1.649707 1.564259 0.731138 0.452624 0.084989 0.044833 0.027357 0.022145"
        rows = [f"world-4x3-3e,,,policy_change,,,reward=-0.04,-{r}" for r in changes.split()]
        self.assertEqual(self.verdicts(*rows), ["rounded"] * 8)

    def test_the_best_shared_probability(self):
        [share, value] = self.check(
            "short-corridor,,,best_probability,,right,,0.59", "short-corridor,,,best_J,,left,,-12"
        )
        lower, upper = (Fraction(share["true"][end]) for end in ("lower", "upper"))
        self.assertTrue((2 - upper) ** 2 < 2 < (2 - lower) ** 2)
        lower, upper = (Fraction(value["true"][end]) for end in ("lower", "upper"))
        self.assertTrue((upper + 6) ** 2 < 32 < (lower + 6) ** 2)

    def test_saved_forms_read_like_the_clean_file(self):
        table = (
            "\ufeffMy notes\r\n\r\n;Model;Policy;Gamma;Quantity;State;Printed\r\n"
            "0;gridworld-4x4;Uniform;1,0;V;1.0;\u221214,0\r\n;;;;;;\r\n"
            "1;Student MRP;;90%;v;Pub;1,90\r\n"
        )
        claims = self.run_json("claims", self.write("c.csv", table))["claims"]
        self.assertEqual([claim["verdict"] for claim in claims], ["exact", "cut_short"])

    def test_bad_claims_name_their_line_and_cause(self):
        for row, cause in {
            "six-cell,,,v,Hall,,,5": "names no policy",
            "six-cell,text,,v,Hal,,,5": "did you mean 'Hall'",
            "six-cell,text,,v,Hall,up,,5": "no use for the action",
            "six-cell,text,,q,Hall,,,5": "names no action",
            "six-cell,text,,q,Goal,up,,5": "has no action",
            "six-cell,text,,v,Hall,,sweep=2,5": "no use here for 'sweep'",
            "six-cell,text,,q,Hall,up,sweeps=2,5": "no use here for 'sweeps'",
            "six-cell,text,,v,Hall,,sweeps=2 horizon=2,5": "no use here for 'horizon'",
            "six-cell,text,,optimal_action,Hall,,,right": "no use for the policy",
            "six-cell,text,2,v,Hall,,,5": "from 0 to 1",
            "six-cell,text,,worth,Hall,,,5": "not a quantity",
            "six-cell,text,,v,Hall,,,five": "not a finite number",
            'six-cell,text,,v,Hall,,,"1,700"': "thousands",
            'six-cell,text,,v,Hall,,,"about 1,700"': "thousands",
            "six-cell,,,policy_change,,,reward=7,1": "no reward of the model is 7",
            "six-cell,,,best_J,,left,,1": "no single peak",
            "ring,,,v,A,,,1": "states no discount",
            "absent.csv,,1,v,A,,,1": "no file or case",
        }.items():
            with self.subTest(row):
                path = self.write("c.csv", COLUMNS + "ring,,,gain,A,,,1/3\n" + row)
                message = self.run_program("claims", path, status=2).stderr
                self.assertIn("c.csv, line 3: ", message)
                self.assertIn(cause, message)


class Updates(ProgramTest):
    def test_q_learning_takes_the_greatest_next_value(self):
        inputs = [
            "--value",
            "4",
            "--reward",
            "-2",
            "--gamma",
            "0.9",
            "--next-value",
            "-7,-5,-6",
            "--step-size",
            "1/3",
        ]
        result = self.run_json("update", "q-learning", *inputs)
        exact = {name: entry["exact"] for name, entry in result.items()}
        self.assertEqual(exact, {"target": "-13/2", "error": "-21/2", "new_value": "1/2"})
        self.assertRegex(self.run_program("update", "q-learning", *inputs).stdout, "error.* -10.5")

    def test_bad_inputs_are_named(self):
        for line, cause in {
            "td0 --value 1 --reward 1 --gamma 1 --step-size 1": "--next-value is missing",
            "td0 --value 1 --reward 1 --gamma 2 --terminated --step-size 1": "--gamma must",
            "td0 --value 1 --reward 1 --gamma 1 --next-value 1,2 --step-size 1": "one number",
            "softmax-score --probabilities 0.3,0.6 --taken 1": "sum to 9/10",
            "softmax-score --probabilities 0.3,0.7 --taken 0": "from 1 to 2",
            "reinforce --probabilities 1 --taken 1 --return 1 --step-size 1 --gamma 1": "'--gamma'",
            "sarsa": "not an update rule",
        }.items():
            with self.subTest(line):
                self.assertIn(cause, self.run_program("update", *line.split(), status=2).stderr)


if __name__ == "__main__":
    unittest.main()
