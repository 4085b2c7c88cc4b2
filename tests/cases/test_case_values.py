"""Values that no source prints. Each was worked out from the definition, by other code."""

import json
import unittest
from fractions import Fraction
from pathlib import Path

from program import ProgramTest

# Case and options, policy, quantity, and values by state. A decimal is rounded to its last place.
KNOWN = """
recycling-robot | optimal | v | high=1000/59 low=900/59
recycling-robot | uniform | v | high=810/61 low=2080/183
gridworld-5x5 | optimal | v | r0c1=1000000/40951 r4c4=11.679737
gridworld-4x4 | optimal | v | 1=-1 5=-2 3=-3 9=-3
gridworld-4x4:extra_state=1 | uniform | v | 16=-20 13=-20
gridworld-4x4:extra_state=2 | uniform | v | 16=-20 13=-20
gambler | optimal | v | 1=0.002065624777 25=4/25 51=0.403098437165 99=0.964332967227
gambler | bold | v | 1=0.002065624777 75=16/25
gambler:stake_zero=1 | optimal | v | 50=2/5 51=0.403098437165
gambler:p=1/4 | optimal | v | 1=0.000072861168 51=0.250218583505 75=7/16
gambler:p=0.55 | optimal | v | 1=0.181818182169 25=0.993374090778 99=0.999999999572
gambler:p=0.55 | timid | v | 50=0.999956099229
blackjack | stick-on-20 | v | 13,2,usable=-1956066435357007749067864557/7056410014866816666030739693
blackjack | stick-on-20 | variance | 13,2,usable=0.873489653
blackjack | optimal | v | 13,2,usable=0.046636132695
infinite-variance | behaviour | v | s=1/11
random-walk | uniform | episode_length | C=9
random-walk:states=19 | uniform | episode_length | 10=100
random-walk-1000 --digits=15 | uniform | v | 1=-0.921960460546 250=-0.472701740782
random-walk-1000 --digits=15 | uniform | episode_length | 500=83.1524487
predictor | uniform | v | A=3/4 B=3/4
windy-gridworld | uniform | J | -6146.307116
windy-gridworld | epsilon-greedy | J | -17.053330
windy-gridworld | best-epsilon-greedy | J | -17.048323
windy-gridworld:moves=8 | optimal | J | -7
windy-gridworld:moves=9 | optimal | J | -7
cliff-walking | uniform | J | -65375.130399
cliff-walking | epsilon-greedy | J | -50.800048
cliff-walking | best-epsilon-greedy | J | -20.707677
maximisation-bias | optimal | v | A=0 B=-1/10
maximisation-bias | optimal | variance | B=1
maximisation-bias | epsilon-greedy | J | -1/200
dyna-maze | optimal | J | 0.513342083280
dyna-maze | uniform | J | 0.001418180582
dyna-maze | uniform | episode_length | r2c0=989514382110277/1139041578290
access-control | optimal | J | 2.747641950572
access-control | epsilon-greedy | J | 2.646894
access-control | accept | J | 2.181413
access-control | uniform | J | 1.698242
access-control:frees_at_once=0 | optimal | J | 2.673192205068
access-control:frees_at_once=0 | epsilon-greedy | J | 2.567744
access-control:frees_at_once=0 | accept | J | 2.069974
access-control:frees_at_once=0 | uniform | J | 1.657338
ring | uniform | bias | A=-1/3 B=0 C=1/3
two-state-ring | uniform | bias | A=1/4 B=-1/4
short-corridor:p=1/4 | right-p | v | 1=-56/3 2=-44/3 3=-12
world-4x3-3e | optimal | v | x1y3=9479/11680 x3y2=241/365 x4y1=3823/9855 x4y2=-1
world-4x3-4e | optimal | v | x1y3=49731/58400 x3y2=1278/1825 x4y1=21086/49275
student-mrp | uniform | v | C1=-17573620/3505799 FB=-7.637608
student-mrp --gamma=1 | uniform | v | C1=-1016/81 Pub=65/81
student-mdp | uniform | v | C1=-17/13 C2=35/13 C3=96/13 FB=-30/13
forest --gamma=0.96 | wait | v | 0=46656/625 2=82.1056
puterman | optimal | v | 0=-60/7 1=-20
growth | optimal | v | 0=19.01740222 1=20.01740222 2=20.43161578 15=23.27761762
jackpot | optimal | v | door=4 table=5
riverswim | optimal | v | 0=1805076171000/294085423 5=4939329081000/294085423
riverswim | left | v | 0=100 1=95
riverswim --average | right | J | 72900/109
haddad-monmege:p=0.7 | uniform | v | 10=7/10 2=31/40 18=21/40
haddad-monmege:n=20 | uniform | episode_length | 20=1572862
nota-thomas | uniform | J | 9/40
FrozenLake-v1 | optimal | J | 14/17
FrozenLake-v1 --horizon=100 | optimal | J | 0.744190
FrozenLake-v1 --gamma=0.99 | optimal | J | 0.542026
FrozenLake-v1:slippery=false --gamma=1/2 | optimal | J | 1/32
FrozenLake8x8-v1 | optimal | J | 1
FrozenLake8x8-v1 --horizon=200 | optimal | J | 0.913220
FrozenLake8x8-v1 --gamma=0.99 | optimal | J | 0.414640
FrozenLake8x8-v1:slippery=false --gamma=1/2 | optimal | J | 1/8192
CliffWalking-v1 --gamma=0.99 | optimal | J | -12.2479
CliffWalkingSlippery-v1 | optimal | J | -64.7092
CliffWalkingSlippery-v1 --gamma=0.99 | optimal | J | -46.3527
Taxi-v3 | optimal | J | 793/100
Taxi-v3 --gamma=0.99 | optimal | J | 6.32746
Taxi-v3:rainy=true | optimal | J | 4.43488
Taxi-v3:rainy=true --gamma=0.99 | optimal | J | 2.72282
"""


def by_state(solved, cells):
    return dict(zip(solved["states"], cells, strict=True))


class CaseValues(ProgramTest):
    def assert_value(self, solved, quantity, entry):
        state, _, wanted = entry.rpartition("=")
        cells = solved[quantity]["float" if "." in wanted else "exact"]
        found = Fraction(by_state(solved, cells)[state] if state else cells)
        slack = Fraction(1, 2 * 10 ** len(wanted.split(".")[1])) if "." in wanted else 0
        self.assertLessEqual(abs(found - Fraction(wanted)), slack, f"{entry}: {float(found)}")

    def optimal_actions(self, case):
        solved = self.run_json("solve", case, "--policy", "optimal")
        return by_state(solved, solved["optimal_actions"])

    def test_known_values(self):
        for line in KNOWN.strip().splitlines():
            case, policy, quantity, entries = line.split(" | ")
            with self.subTest(line):
                asked = ("--policy", policy, "--show", quantity)
                solved = self.run_json("solve", *case.split(), *asked)
                for entry in entries.split():
                    self.assert_value(solved, quantity, entry)

    def test_never_moving_a_car(self):
        stored = json.loads(Path("golden/data/v1/car-rental/never-move.json").read_text())
        for entry in ("0,0=407.178963", "20,20=611.403436"):
            self.assert_value(stored, "v", entry)

    def test_the_gamblers_ties(self):
        stakes = self.optimal_actions("gambler")
        self.assertEqual(sum(map(len, stakes.values())), 195)
        self.assertEqual(sum(len(best) > 1 for best in stakes.values()), 72)
        self.assertEqual(stakes["64"], ["11", "14", "36"])

    def test_the_sums_on_which_to_stick(self):
        best = self.optimal_actions("blackjack")
        for hand, least_sums in {
            "hard": [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
            "usable": [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
        }.items():
            for shown, least in zip(["A", *range(2, 11)], least_sums, strict=True):
                for total in range(12, 22):
                    wanted = ["stick" if total >= least else "hit"]
                    self.assertEqual(best[f"{total},{shown},{hand}"], wanted)

    def test_how_much_to_store(self):
        stored = "".join(best for (best,) in self.optimal_actions("growth").values())
        self.assertEqual(stored, "0000111223345555")


if __name__ == "__main__":
    unittest.main()
