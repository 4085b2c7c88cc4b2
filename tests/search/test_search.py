"""Tic-tac-toe and `rloracle search` from outside."""

import json
import random
import struct
import unittest
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import plain_game as game
from program import ProgramTest


def exact(sheet, name):
    texts = sheet["results"][name]["exact"]
    return [x and Fraction(x) for x in texts] if isinstance(texts, list) else Fraction(texts)


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


@cache
def some_priors(board):
    draws = random.Random(board)
    return game.in_proportion({k: draws.randint(1, 999) for k in game.children(board)})


@cache
def some_value(board):
    return game.minimax(board) / 2 + random.Random(board[::-1]).uniform(-0.5, 0.5)


class GameTest(ProgramTest):
    def policy_file(self, policy, spell=str):
        rows = [f"{b},{k},{spell(p)}\n" for b in game.unfinished() for k, p in policy(b).items()]
        return self.write("policy.csv", "position,move,probability\n" + "".join(rows))

    def refusal(self, *arguments):
        return self.run_program("search", *arguments, status=2).stderr


class Truth(GameTest):
    def test_the_tree_has_the_published_counts(self):
        tree = self.run_json("cases", "tic-tac-toe:opponent=none")
        self.assertEqual(len(tree["states"]), 5478)
        paths, games, ends = Counter({game.EMPTY: 1}), Counter(), {}
        for state, _, after, _, reward, terminated in tree["outcomes"]:
            paths[after] += paths[state]
            if terminated:
                games[reward] += paths[state]
                ends[after] = reward
        self.assertEqual(Counter(ends.values()), {"1": 626, "-1": 316, "0": 16})
        self.assertEqual(paths.total(), 549_946)
        self.assertEqual(games, {"1": 131_184, "-1": 77_904, "0": 46_080})
        wins = [
            sum(paths[b] for b in ends if b.count(".") == n and ends[b] != "0") for n in range(5)
        ]
        self.assertEqual(wins, [81_792, 72_576, 47_952, 5328, 1440])

    def test_the_case_has_the_known_values(self):
        for settings, policy, wanted in [
            ("reward=win", "uniform", "737/1260"),
            ("side=o,reward=win", "uniform", "121/420"),
            ("reward=draw", "uniform", "8/63"),
            ("side=x", "optimal", "191/192"),
            ("side=o", "optimal", "874/945"),
            ("side=O,reward=win", "optimal", "887/945"),
            ("opponent=minimax,side=o", "optimal", "0"),
            ("opponent=minimax,reward=draw", "minimax", "1"),
            ("opponent=none,side=o,reward=win", "uniform", "121/420"),
        ]:
            solved = self.run_json(
                "solve", f"tic-tac-toe:{settings}", "--policy", policy, "--show=J"
            )
            self.assertEqual(solved["J"]["exact"], wanted, settings)
        error = self.run_program("solve", "tic-tac-toe:side=y", status=2).stderr
        self.assertIn("one of x, o", error)

    def test_the_gradient_at_the_empty_board_is_a_ninth_of_the_advantage(self):
        solved = self.run_json("solve", "tic-tac-toe", "--policy=uniform", "--show=gradient")
        openings = [game.ends(game.uniform, board) for board in game.children(game.EMPTY).values()]
        q = [x_wins - o_wins for x_wins, o_wins, _ in openings]
        found = list(map(Fraction, solved["gradient"]["exact"][0]))
        self.assertEqual(found, [(value - sum(q) / 9) / 9 for value in q])

    def test_the_golden_files_follow_from_their_settings(self):
        paths = sorted(Path("golden/methods/search").iterdir())
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                self.recompute(json.loads(path.read_text()))

    def recompute(self, sheet):
        settings, results = sheet["settings"], sheet["results"]
        start = settings["position"]
        if "self_play" in settings:
            policy, value = game.self_play(settings["self_play"], settings["seed"])
        else:
            policy = {"uniform": game.uniform, "minimax": game.perfect}[settings["policy"]]
            policy, value = cache(policy), lambda board: 0
        after = game.children(start)
        wanted = dict(zip(("x_wins", "o_wins", "draws"), game.ends(policy, start), strict=True))
        responses = [game.best_response(policy, side, start) for side in "xo"]
        wanted |= {
            "minimax_value": game.minimax(start),
            "move_values": [-game.minimax(after[k]) if k in after else None for k in range(9)],
            "best_response_x": responses[0],
            "best_response_o": responses[1],
            "exploitability": sum(responses) / 2,
        }
        if "position" in sheet["axes"]:
            self.assertTrue(sheet["axes"]["position"] == game.boards())
            wanted["minimax_values"] = list(map(game.minimax, game.boards()))
            wanted["optimal_move_bits"] = [
                sum(2**k for k in game.optimal_moves(b)) for b in game.boards()
            ]
        if "simulations" in sheet["axes"]:
            wanted |= self.searched(sheet, policy, value)
        for name, numbers in wanted.items():
            self.assertTrue(exact(sheet, name) == numbers, name)
        self.assertEqual(
            results["optimal_moves"].split(), list(map(str, game.optimal_moves(start)))
        )
        self.assertEqual(results["to_move"], game.mover(start))
        self.assertEqual(results.keys() - wanted.keys() - {"visits"}, {"to_move", "optimal_moves"})

    def searched(self, sheet, policy, value):
        settings = sheet["settings"]
        start = settings["position"]
        self.assertEqual(settings["c_puct"]["exact"], "5/4")
        search = partial(
            game.visits, policy=policy, value=value, wrong=settings.get("conventions", "")
        )

        def played(simulations, board):
            counts = search(board, simulations)
            if settings["play"] == "most-visited":
                counts = [count == max(counts) for count in counts]
            return game.in_proportion(dict(enumerate(counts)))

        counts = list(map(int, sheet["axes"]["simulations"]))
        at_start = [list(map(str, search(start, n, number=Decimal))) for n in counts]
        self.assertEqual(sheet["results"]["visits"]["exact"], at_start)
        x, o = ([game.best_response(partial(played, n), s, start) for n in counts] for s in "xo")
        means = [(a + b) / 2 for a, b in zip(x, o, strict=True)]
        return {"search_response_x": x, "search_response_o": o, "search_exploitability": means}

    def test_the_engine_finds_the_same_best_response_to_any_policy(self):
        policy, model = self.policy_file(some_priors), self.folder / "game.json"
        for side in "xo":
            sheet = self.run_json("search", "--policy", policy, "--side", side, "--game-out", model)
            solved = self.run_json("solve", model, "--policy=optimal", "--digits=40", "--show=J")[
                "J"
            ]
            response = exact(sheet, f"best_response_{side}")
            self.assertTrue(Fraction(solved["lower"]) <= response <= Fraction(solved["upper"]))

    def test_exploitability_falls_as_simulations_grow(self):
        for seed in range(5):
            asked = ("search", "--self-play=20000", "--seed", seed, "--simulations=4,16,64,256")
            smooth = exact(self.run_json(*asked, "--play=proportional"), "search_exploitability")
            self.assertTrue(all(a > b for a, b in pairwise(smooth)), seed)
            sheet = self.run_json(*asked)
            greedy = exact(sheet, "search_exploitability")
            self.assertEqual(greedy, sorted(greedy, reverse=True), seed)
            self.assertLess(greedy[-1], min(greedy[0], exact(sheet, "exploitability")), seed)

    def test_threads_change_nothing(self):
        asked = ("search", "--self-play=100", "--simulations=9", "--play=proportional", "--threads")
        self.assertEqual(self.run_json(*asked, 1), self.run_json(*asked, 3))


class Files(GameTest):
    def test_a_policy_reads_alike_however_it_is_saved(self):
        wanted = self.run_json("search")["results"]
        for spell in (float, single, lambda p: f"{single(p):.8g}", lambda p: f"{float(p):.6f}"):
            path = self.policy_file(game.uniform, spell)
            self.assertEqual(self.run_json("search", "--policy", path)["results"], wanted)
        rows = [
            f'{game.uniform(b).get(k, 0)};{k}.0;"{b.upper().replace(".", "-")}"\r\n'
            for b in reversed(game.boards())
            for k in range(9)
        ]
        path = self.write("excel.csv", "\ufeffProbability;Move;Position\r\n" + "".join(rows))
        self.assertEqual(self.run_json("search", "--policy", path)["results"], wanted)

    def test_a_policy_without_probabilities_is_deterministic(self):
        rows = "".join(f"{b},{game.optimal_moves(b)[-1]}\n" for b in game.unfinished())
        sheet = self.run_json("search", "--policy", self.write("p.csv", "position,move\n" + rows))
        self.assertEqual((exact(sheet, "exploitability"), exact(sheet, "draws")), (0, 1))

    def test_bad_tables_are_refused_with_their_line(self):
        for option, text, cause in [
            ("--policy", "position,move\nxx.......,2\n", "no game reaches"),
            ("--policy", "position,move\nx..,2\n", "nine of"),
            ("--policy", "position,move\n.........,9\n", "0 to 8"),
            ("--policy", "position,move\n.........,0\nx........,0\n", "not available"),
            ("--policy", "position,move\n.........,0\n", "omits"),
            ("--policy", "position,move,probability\n.........,0,0.5\n", "sum"),
            ("--values", "position,value\n.........,nan\n", "not finite"),
            ("--values", "position,value\n.........,0\n", "omits"),
            ("--check", "position,move,visits\n.........,0,0.25\n", "give a count"),
            ("--check", "position,move,visits\nxxxoo....,5,1\n", "is over"),
            ("--check", "position,move,visits\nx........,1,1\nx........,1,1\n", "line 2"),
        ]:
            error = self.refusal(option, self.write("bad.csv", text))
            self.assertIn("bad.csv, line", error)
            self.assertIn(cause, error)

    def test_bad_options_are_refused(self):
        policy = self.policy_file(game.perfect)
        for options, cause in [
            (["--simulations=10001"], "10000"),
            (["--simulations=8,4"], "must rise"),
            (["--self-play=1e8"], "10000000"),
            (["--self-play=5", "--policy=minimax"], "leave out"),
            (["--c-puct=2"], "--simulations"),
            (["--policy=optimal"], "uniform, minimax"),
            (["--simulations=2", "--convention=puct-total-for-mean"], "no convention"),
            (["--policy", policy, "--game-out", policy], "overwrite"),
        ]:
            self.assertIn(cause, self.refusal(*options))


class Check(GameTest):
    def setUp(self):
        super().setUp()
        self.save_guide(single, single)

    def save_guide(self, spell, spell_prior):
        rows = "".join(f"{b},{spell(some_value(b))}\n" for b in game.unfinished())
        values = self.write("values.csv", "position,value\n" + rows)
        self.guide = ("--policy", self.policy_file(some_priors, spell_prior), "--values", values)

    def check(self, *options, status, roots=None, simulations=25, **search):
        rows = [
            f"{board},{k},{count}\n"
            for board in roots or game.unfinished()[::45]
            for k, count in enumerate(
                game.visits(board, simulations, some_priors, some_value, **search)
            )
        ]
        path = self.write("visits.csv", "position,move,visits\n" + "".join(rows))
        return self.run_json("search", *self.guide, "--check", path, *options, status=status)

    def test_right_code_passes_however_it_breaks_ties(self):
        draws = random.Random(0)
        for break_tie in (game.by_prior, lambda tied, _: tied[0], lambda tied, _: tied[-1]):
            report = self.check(status=0, break_tie=break_tie)
            self.assertEqual(report["excluded"], ["mcts-wrong-perspective", "puct-total-for-mean"])
        late = [board for board in game.unfinished() if board.count(".") == 3][::10]
        self.check(status=0, roots=late, break_tie=lambda tied, _: draws.choice(tied))
        early = {"roots": [game.EMPTY], "simulations": 300}
        report = self.check(status=3, break_tie=lambda tied, _: draws.choice(tied), **early)
        self.assertIsNone(report["cause"])

    def test_rounded_priors_and_values_do_not_fail_it(self):
        self.save_guide(lambda v: f"{v:.3g}", lambda p: f"{float(p):.6f}")
        self.check("--convention=puct-parent-plus-one", status=0, wrong="plus-one")

    def test_a_fault_is_named(self):
        views = ("leaf", "rewards", "opposite", "root-player")
        for wrong in ["puct-total-for-mean", *(f"mcts-wrong-perspective:{view}" for view in views)]:
            report = self.check(status=1, wrong=wrong)
            self.assertEqual(
                (report["cause"], report["explanation"]), (wrong.split(":")[0], [wrong])
            )

    def test_a_convention_is_named_and_passes_only_when_declared(self):
        unvisited = [
            f"puct-unvisited:{x}" for x in ("parent-value", "parent-mean", "loss", "infinite")
        ]
        for name in ["puct-parent-plus-one", "mcts-transpositions", *unvisited]:
            with self.subTest(name):
                self.assertEqual(self.check(status=1, wrong=name)["explanation"], [name])
                self.check("--convention", name, status=0, wrong=name)
        self.check("--convention=puct-parent-plus-one", status=1)

    def test_a_fault_is_named_beside_a_convention(self):
        report = self.check(status=1, wrong="plus-one root-player")
        self.assertEqual(
            report["explanation"], ["mcts-wrong-perspective:root-player", "puct-parent-plus-one"]
        )

    def test_a_declared_rule_for_ties_decides_even_the_opening(self):
        early = {
            "roots": game.unfinished()[:4],
            "simulations": 100,
            "break_tie": lambda tied, _: tied[0],
        }
        self.check("--convention=puct-ties:first", status=0, **early)
        self.assertEqual(
            self.check("--convention=puct-ties:last", status=1, **early)["cause"], "puct-ties"
        )
        report = self.check("--convention=puct-ties:first", status=1, wrong=":leaf", **early)
        self.assertEqual(report["cause"], "mcts-wrong-perspective")

    def test_another_constant_fails_without_a_cause(self):
        self.assertIsNone(self.check("--c-puct=3", status=1)["cause"])

    def test_counts_that_any_search_gives_prove_nothing(self):
        self.assertEqual(self.check(status=3, simulations=1)["excluded"], [])

    def test_a_fault_is_not_excluded_if_other_ties_let_it_give_the_counts(self):
        # W for W / N, with ties to the first cell, visits each move alike here.
        rows = "".join(f"...oxoxx.,{move},5\n" for move in (0, 1, 2, 8))
        path = self.write("visits.csv", "position,move,visits\n" + rows)
        report = self.run_json("search", "--check", path, status=3)
        self.assertIn("puct-total-for-mean", report["not_excluded"])

    def test_a_visit_to_a_taken_cell_is_named(self):
        path = self.write("visits.csv", "position,move,visits\nx........,0,3\n")
        report = self.run_json("search", "--check", path, status=1)
        self.assertEqual(report["cause"], "max-over-illegal-actions")


if __name__ == "__main__":
    unittest.main()
