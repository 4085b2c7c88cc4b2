"""Each row of docs/limits.md has a test here, whose input is past it and must get status 2."""

import json
import random
import re
import unittest
from pathlib import Path

from program import ProgramTest

HEADER = "state,action,next_state,probability,reward\n"
TESTED = set()


def row(start):
    """Names the row of the page that a test is for."""
    TESTED.add(start)
    return lambda test: test


class Limits(ProgramTest):
    def refused(self, cause, *words):
        """A word is split at its spaces, and a path is not."""
        parts = [part for w in words for part in (w.split() if isinstance(w, str) else [w])]
        result = self.run_program(*parts, status=2)
        self.assertIn(cause, result.stderr)
        self.assertLess(len(result.stderr), 2000)
        self.assertEqual(result.stdout, "")

    def model(self, rows):
        return self.write("model.csv", HEADER + "".join(f"{line}\n" for line in rows))

    def ring(self, rewards):
        return self.model(f"{s},a,{(s + 1) % len(rewards)},1,{r}" for s, r in enumerate(rewards))

    def reward_refused(self, cause, *rewards):
        self.refused(cause, "solve", self.ring(rewards), "--gamma 0.5")

    def features(self, states, count):
        draws = random.Random(0)
        lines = [["state", *(f"f{k}" for k in range(count))]]
        lines += [[s, *(draws.randrange(10) for _ in range(count))] for s in states]
        return self.write("features.csv", "".join(",".join(map(str, x)) + "\n" for x in lines))

    def golden(self, *words):
        return json.loads(self.run_program("golden", *words, "--out", "-").stdout)

    def golden_refused(self, cause, golden):
        self.refused(cause, "verify", self.write("golden.json", json.dumps(golden)))


class FilesAndNumbers(Limits):
    @row("A table's cell")
    def test_cell(self):
        self.reward_refused("past the limit of 1048576 bytes", "x" * (3 << 20))

    @row("A header")
    def test_header(self):
        self.refused("has no header row", "solve", self.write("wide.csv", "," * 1_100_000))
        self.refused("the header", "solve", self.write("late.csv", "title\n" * 50 + HEADER))
        colons = self.write("colons.csv", ":" * 50_000 + "\n1\n")
        self.refused("colons.csv", "check loop", colons, "--estimator return")

    @row("A JSON file")
    def test_json(self):
        self.refused("64", "solve", self.write("deep.json", "[" * 100_000))
        self.refused("in one list", "solve", self.write("long.json", "[" + "0," * 25_000_001))
        path = self.write("large.json", "{" + " " * 100_000)
        with path.open("r+") as file:
            file.truncate((1 << 30) + 1)
        self.refused("past the limit of 1024 MiB", "verify", path)

    @row("A number")
    def test_number(self):
        self.reward_refused("the limit is 250000", "1" * 250_001)
        self.reward_refused("past the limit of 100000", "1e100001")

    @row("Long numbers in one file")
    def test_long_numbers(self):
        self.reward_refused("line 501", *(f"{k}e100000" for k in range(1, 2000)))
        self.reward_refused("50 million", *(f"{k}^5000" for k in range(2, 9000)))
        self.reward_refused("50 million", *(f"exp({k}e-4000)-1" for k in range(1, 2000)))

    def test_samples_past_the_range_of_doubles_are_zero_or_infinite(self):
        def verdict(cell):
            rows = self.write("rows.csv", "0\n" + f"{cell}\n" * 50_000)
            return self.run_json("check", "loop", rows, "--estimator", "return", status=1)

        self.assertEqual(verdict("3e-99999"), verdict("0"))
        self.assertEqual(verdict("-3e99999"), verdict("-inf"))

    @row("A [formula]")
    def test_formula(self):
        self.reward_refused("100000 characters", "1+" * 50_000 + "1")
        self.reward_refused("100 deep", "sqrt(" * 101 + "2" + ")" * 101)
        self.reward_refused("2000 operations", "sqrt(2)" + "+1" * 2001)

    @row("A formula's parts")
    def test_formula_parts(self):
        self.reward_refused("1e5000", "exp(12000)")
        self.reward_refused("30,000 digits", "10^40000")
        self.reward_refused("cannot be told from 0", "sqrt(2)^2-2")

    @row("A formula's exponent")
    def test_formula_counts(self):
        self.reward_refused("at most 1000000", "sqrt(1.0001)^1000001")
        self.reward_refused("from 0 to 2000", '"poisson(3,2001)"')


class ModelsAndAnswers(Limits):
    @row("Fractions over common denominators")
    def test_fractions(self):
        self.reward_refused("the rewards would take", "1e100000", *[1] * 30_000)
        self.reward_refused("the rewards would take", *(f"1/{k}" for k in range(10**6, 1_040_000)))
        harmonic = self.model(f"a,a,{k},1/{k},0" for k in range(10**6, 1_040_000))
        self.refused("over their common denominator", "solve", harmonic, "--gamma 1")
        self.refused("the discount, the policy", "solve garnet:states=5000 --gamma 1e-100000")

    def test_many_rewards_of_one_transition_are_kept_apart_and_merged(self):
        rewards = [k % 20_000 for k in range(40_000)]
        bandit = self.model(f"a,a,end,1/40000,{reward}" for reward in rewards)
        golden = self.golden(bandit, "--gamma", 1)
        self.assertEqual(golden["v"]["exact"][0], "19999/2")
        self.assertEqual({x[3] for x in golden["model"]["outcomes"]}, {"1/20000"})

    @row("Unavailable actions")
    def test_gaps(self):
        model = self.model(f"{s},a{s},{(s + 1) % 5000},1,1" for s in range(5000))
        for command in ("solve --json", "golden --out -", "plan --estimator return", "derivatives"):
            self.refused("24995000 empty cells", command, model, "--gamma 0.5")
        values = self.run_json("solve", model, "--gamma", 0.5, "--show", "v")["v"]
        self.assertEqual(values["exact"], ["2"] * 5000)

    @row("A table of features")
    def test_features(self):
        cause = "past the limit of 10000000 entries"
        self.refused(cause, "derivatives garnet:states=4000 --features", self.features([0], 3000))
        model = {"outcomes": [[0, 0, s, "1/4000", 0] for s in range(4000)]}
        model["features"] = {"0": [1] * 3000}
        self.refused(cause, "solve", self.write("model.json", json.dumps(model)))

    @row("A [case's]")
    def test_cases(self):
        self.refused("from 1 to 1000000", "solve random-walk:states=1000001")
        self.refused("100 digits", "solve random-walk:p=1e-101")
        self.refused("20000000", "solve garnet:states=1000000,actions=1000")
        self.refused("1000", "solve gridworld:map=S" + "." * 1000 + "G")
        golden = self.golden("loop")
        for name, value, cause in [("p", "1e-100000", "100 digits"), ("states", "1e9", "1000000")]:
            golden["model"] = {"case": "random-walk", "parameters": {name: value}, "hash": ""}
            self.golden_refused(cause, golden)

    @row("`--digits`")
    def test_digits(self):
        self.refused("from 1 to 100000", "solve loop --digits 100001")
        for command in ("solve", "iterate"):
            self.refused("allows 50000 digits", command, "garnet:states=5000 --digits 50001")

    @row("`--horizon`")
    def test_horizon(self):
        self.refused("from 1 to 100000000", "solve loop --horizon 100000001")
        self.refused("take hours", "solve garnet:states=2000 --horizon 1e8 --gamma 1")
        self.run_program("solve", "garnet:states=2000", "--horizon", "1e8", "--gamma", 0.1)

    @row("`--exact`")
    def test_exact(self):
        self.refused("--digits", "solve loop --horizon 3000000 --exact")
        self.refused("--digits", "solve garnet:states=1500 --exact --gamma", "0." + "9" * 30_000)
        self.refused("--digits", "iterate loop --steps 3000000 --exact")
        self.assertEqual(self.run_json("solve", "loop", "--horizon", 500_000)["digits"], 30)


class GoldenFiles(Limits):
    @row("Size and `digits`")
    def test_size(self):
        self.refused("at most 50000 digits", "golden loop --digits 50001 --out -")
        self.refused("1024 MiB", "golden garnet:states=5000 --digits 30000 --out -")
        self.golden_refused("from 1 to 50000", self.golden("loop") | {"digits": 50_001})

    @row("`horizon`")
    def test_horizon(self):
        self.refused("too long for a golden file", "golden loop --horizon 1e8 --out -")
        golden = self.golden("loop", "--horizon", 3)
        golden["question"]["horizon"] = 10**18
        self.golden_refused("too long for a golden file", golden)

    @row("Stored moments")
    def test_moments(self):
        for key, value in {"steps": 2001, "digits": 101, "initial": "1e400"}.items():
            golden = self.golden("loop")
            golden["moments"]["td0"][key] = value
            self.golden_refused(f"moments.td0.{key}", golden)

    @row("Unrelated long denominators")
    def test_denominators(self):
        star = self.model(f"0,a,{s},1/200,1\n{s},a,{s},1,1" for s in range(1, 201))
        unrelated = [f"1/1{'0' * 2000}{2 * s + 1:04}" for s in range(201)]
        golden = self.golden(star, "--gamma", 0.5, "--show", "v")
        golden["v"]["exact"] = unrelated
        self.golden_refused("so many long denominators", golden)
        golden = self.golden(star, "--gamma", 0.5, "--show", "v", "--digits", 5)
        golden["certificate"]["v"] = unrelated
        self.golden_refused("denominators differ too much", golden)

    def test_what_verify_would_refuse_is_not_written(self):
        # Written out in full, this reward has more digits than a number may.
        model = self.ring(["7" * 200_000 + "e60000"])
        self.refused("verify would refuse", "golden", model, "--gamma 0 --show v --out -")


class SamplingAndChecks(Limits):
    @row("The discount")
    def test_discount(self):
        self.refused("at most 1000 digits", "plan loop --estimator reinforce --gamma 1e-1001")

    @row("`--rows`")
    def test_rows(self):
        self.refused("to 1000000000000", "sample loop --estimator return --rows 2e12")
        self.refused("to 1000000", "sample loop --estimator leave-one-out --group-size 2e6")

    @row("`--steps`, `--time-limit`")
    def test_steps(self):
        for option in ("td0 --steps", "return --time-limit", "n-step-return --n", "return --batch"):
            self.refused("to 1000000000", "sample loop --estimator", option, "2e9")
        files = [
            x
            for end in ("", "initial-", "final-")
            for x in (f"--{end}out", self.folder / f"{end}x")
        ]
        self.refused("at most 10000000 steps", "sample loop --learner td0 --steps 2e7", *files)

    @row("A list of [episodes]")
    def test_lists(self):
        self.refused("more than 100000", "episodes taxi --estimator return --time-limit 200")
        self.refused("outlast 200", "episodes ring --estimator return --gamma 0.5 --time-limit 201")
        self.refused("at most 64", "episodes probe --estimator leave-one-out --group-size 65")

    @row("Moments of an episode's estimate")
    def test_episode_moments(self):
        self.refused("within 2000000", "plan garnet:states=1000 --estimator reinforce")
        self.refused("more than 500000", "plan loop --estimator return --time-limit 1e9")
        self.refused("at most 100", "plan loop --estimator n-step-return --n 101")

    @row("Deciding an infinite variance")
    def test_infinite_variance(self):
        states = range(201)
        model = self.model(
            f"{s},a,{(s + 1) % 201},0.9,1\n{s},a,end,0.1,1\n{s},b,end,1,0" for s in states
        )
        policy = "state,action,probability\n0,a,1\n"
        policy += "".join(f"{s},a,0.5\n{s},b,0.5\n" for s in states[1:])
        options = "--estimator ordinary-is --gamma 1 --behaviour uniform --policy"
        self.refused("200 states", "plan", model, options, self.write("policy.csv", policy))

    @row("Moments of a final table")
    def test_table_moments(self):
        self.refused("would take too long", "plan loop --estimator td0 --steps 1e9")
        self.refused("would take too long", "plan garnet:states=400 --estimator td0 --steps 1")

    @row("A [vector's]")
    def test_vectors(self):
        self.refused("to 20000", "vectors gae --size 20001")


class Methods(Limits):
    @row("A method's")
    def test_digits(self):
        self.refused("to 1000", "trpo loop --digits 1001")

    @row("[`linear`]")
    def test_linear_features(self):
        command = "linear garnet:states=60 --step-size 1 --features"
        self.refused("at most 128", command, self.features(range(60), 129))
        self.refused("at most 128", command, self.features(["unread"], 129))
        self.refused("up to 48 independent", command, self.features(range(60), 49))

    @row("`linear`: `--steps`")
    def test_linear_steps(self):
        command = "linear baird --policy target --behaviour behaviour --step-size 0.5 --steps"
        self.refused("1000000000", command, "2e9")
        self.refused("10^10000", command, "1e9")

    @row("`linear`: rows")
    def test_linear_rows(self):
        self.refused("out of reach", "linear boyan --plan --row-steps 1e9")

    @row("[`derivatives`]")
    def test_derivatives(self):
        self.refused("within 2000000", "derivatives garnet:states=500 --plan")

    @row("`trpo`")
    def test_trpo(self):
        self.refused("the limit is 48", "trpo garnet --features", self.features(range(20), 17))
        self.refused("modest size", "trpo garnet:states=3000")

    @row("[`gaussian`]")
    def test_gaussian(self):
        self.refused("200 dimensions", "gaussian bandit --target", ",".join("1" * 201))
        self.refused("would take too long", "gaussian lqr --horizon 1000000")

    @row("`gaussian`: rows")
    def test_gaussian_rows(self):
        self.refused("at most 100 steps", "gaussian lqr --horizon 101 --sample 1")
        self.refused("would take too long", "gaussian lqr --horizon 16 --plan")

    @row("[`a2c` and `ppo`]")
    def test_rollouts(self):
        self.refused("300000 transitions", "ppo loop --time-limit 1e9")
        self.refused("too many", "a2c loop --n 1e9")

    @row("`ppo` with a ratio")
    def test_clip(self):
        self.refused("500000 ways", "ppo garnet --new-policy optimal --n 30 --lambda 0.9")

    @row("[`dqn`]")
    def test_dqn(self):
        self.refused("500000 outcomes", "dqn garnet:states=60000 --loss huber")
        fault = "--fault bootstrap-from-current-state --time-limit 1e6"
        self.refused("time limit", "dqn loop --loss squared", fault)

    @row("[`search`]")
    def test_search(self):
        self.refused("10000", "search --simulations 10001")
        self.refused("32", "search --simulations", ",".join(map(str, range(1, 34))))
        self.refused("10000000", "search --self-play 2e7")


class Page(unittest.TestCase):
    def test_every_row_has_a_test(self):
        rows = re.findall(r"^\| (?!What )(.*?) \|", Path("docs/limits.md").read_text(), re.M)
        self.assertEqual([x for x in rows if not x.startswith(tuple(TESTED))], [])
        self.assertEqual(len(rows), len(TESTED))


if __name__ == "__main__":
    unittest.main()
