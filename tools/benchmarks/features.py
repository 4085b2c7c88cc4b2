"""Every feature as one command line, and the seeded inputs that those name."""

import json
import shlex
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random

from models import FAMILIES
from processes import WORK, model_file

# No solver was tuned on the models of this seed.
SEED = 9
SCRATCH = WORK / "features"


@dataclass(frozen=True)
class Feature:
    """In the commands, {n} is the size, and any other name in braces is one of `Inputs`."""

    name: str
    command: str
    #: The tiny size and the largest. The middle one is a tenth of that.
    tiny: int
    large: int
    unit: str = "states"
    #: Makes the command's input, and is not timed.
    before: str = ""
    #: Python's function, where its name is not the command's; "" if there is none.
    function: str | None = None


class Inputs:
    """Gives `str.format_map` the inputs of one size. Files are written when they are asked for."""

    def __init__(self, size: int) -> None:
        self.size = size

    def words(self, command: str) -> list[str]:
        return [word.format_map(self) for word in shlex.split(command)]

    def __getitem__(self, name: str) -> object:
        if name in FAMILIES:
            return model_file(name, self.size, SEED)
        if name.endswith("_file"):
            return SCRATCH / name
        return getattr(self, name)(Random(SEED))

    def _table(self, name: str, header: str, rows: list[str]) -> Path:
        path = SCRATCH / f"{name}.csv"
        path.write_text("\n".join([header, *rows, ""]))
        return path

    def n(self, _: Random) -> int:
        return self.size

    def case(self, _: Random) -> str:
        return f"garnet:states={self.size},actions=3,branching=2,seed={SEED}"

    def start(self, _: Random) -> Path:
        return self._table("start", "state,probability", ["0,1"])

    def features(self, random: Random) -> Path:
        rows = [f"{state},{_numbers(random, 8)}" for state in range(self.size)]
        return self._table("features", "state," + ",".join(f"f{j}" for j in range(8)), rows)

    def floats(self, random: Random) -> Path:
        """A dense model in which every probability is a double of its own."""
        states = round((self.size / 2) ** 0.5)
        rows = []
        for state, action in product(range(states), range(2)):
            weights, reward = [random.random() for _ in range(states)], random.random()
            total = sum(weights)
            rows += [f"{state},{action},{k},{x / total},{reward}" for k, x in enumerate(weights)]
        return self._table("floats", "state,action,next_state,probability,reward", rows)

    def claims(self, random: Random) -> Path:
        rows = [
            f"garnet:states=500,uniform,0.9,v,{random.randrange(500)},{random.random():.3f}"
            for _ in range(self.size)
        ]
        return self._table("claims", "model,policy,gamma,quantity,state,printed", rows)

    def estimates(self, _: Random) -> Path:
        """The return of each episode that the command before has listed."""
        task = json.loads((SCRATCH / "episodes_file").read_text())
        episodes = [task["episodes"][row["episodes"][0]]["rewards"] for row in task["rows"]]
        returns = [sum(r * task["discount"] ** t for t, r in enumerate(one)) for one in episodes]
        return self._table("estimates", "estimate", list(map(str, returns)))

    def dynamics(self, random: Random) -> str:
        return ";".join(_numbers(random, self.size) for _ in range(self.size))

    def control(self, random: Random) -> str:
        return ";".join(_numbers(random, 2) for _ in range(self.size))


def _numbers(random: Random, count: int) -> str:
    return ",".join(str(random.randint(-15, 15) / 100) for _ in range(count))


def _solving(name: str, options: str, large: int) -> Feature:
    return Feature(name, f"solve {options}", 10, large)


def _golden(name: str, options: str, large: int) -> list[Feature]:
    write = f"golden {options} --out {{golden_file}}"
    return [
        Feature(f"golden, {name}", write, 10, large),
        Feature(f"verify, {name}", "verify {golden_file}", 10, large, before=write),
    ]


def _judged(estimator: str, options: str, large: int) -> list[Feature]:
    settings = f"--estimator {estimator} {options}"
    write = f"sample probe {settings} --rows {{n}} --out {{rows_file}}"
    check = f"check probe {{rows_file}} {settings}"
    return [
        Feature(f"sample, {estimator}", write, 100, large, "rows"),
        Feature(f"check, {estimator}", check, 100, large, "rows", write),
    ]


def _logged(learner: str) -> str:
    return (
        f"sample probe --learner {learner} --steps {{n}} --out {{log_file}} "
        "--initial-out {initial_file} --final-out {final_file}"
    )


def _replayed(learner: str, large: int) -> Feature:
    tables = "--initial {initial_file} --final {final_file}"
    command = f"replay probe {{log_file}} --learner {learner} {tables}"
    return Feature(f"replay, {learner}", command, 100, large, "steps", _logged(learner))


def _method_checked(method: str, task: str, large: int) -> Feature:
    write = f"{method} {task} --sample {{n}} --out {{rows_file}}"
    command = f"{method} {task} --check {{rows_file}}"
    return Feature(f"{method} --check", command, 100, large, "rows", write, f"check_{method}")


_FROM_START = "--gamma 0.95 --start {start}"
_SHORT_EPISODES = "--gamma 0.9 --estimator return --time-limit 2"
_FINAL_TABLES = "--policy uniform --time-limit 4"

FEATURES = [
    _solving("discounted values", "{grid3d} --gamma 0.97", 30_000),
    _solving("discounted control", "{inventory} --gamma 0.97 --policy optimal", 20_000),
    _solving("exact values", "{grid} --gamma 0.97 --exact", 2_000),
    Feature("values from floats", "solve {floats} --gamma 0.9 --digits 30", 50, 200_000, "rows"),
    _solving("total reward", "{acyclic} --gamma 1 --digits 30", 50_000),
    _solving("total reward, control", "{maze} --gamma 1 --policy optimal --digits 30", 20_000),
    _solving("horizon 50, control", "{chain} --gamma 1 --horizon 50 --policy optimal", 20_000),
    _solving("average reward", "{garnet} --average --digits 30", 30_000),
    _solving("average reward, control", "{garnet} --average --policy optimal --digits 30", 30_000),
    _solving("average reward, tied control", "{maze} --average --policy optimal", 3_000),
    _solving("gradients", f"{{garnet}} {_FROM_START} --show gradient,natural_gradient", 30_000),
    _solving("variance, stationary", "{garnet} --gamma 0.95 --show variance,stationary", 30_000),
    Feature("iterate, 100 sweeps", "iterate {grid} --gamma 0.9 --steps 100", 10, 10_000),
    Feature("iterate --improve", "iterate {garnet} --gamma 0.95 --improve", 10, 20_000),
    *_golden("values", f"{{grid3d}} {_FROM_START}", 20_000),
    *_golden("control", "{chain} --gamma 0.95 --policy optimal", 30_000),
    *_golden("horizon 50", "{chain} --gamma 1 --horizon 50 --policy optimal", 20_000),
    *_golden("total reward", "{acyclic} --gamma 1 --digits 30", 50_000),
    *_golden("average reward", "{garnet} --average --digits 30", 20_000),
    Feature("plan, return", "plan {case} --gamma 0.9 --estimator return", 10, 3_000),
    Feature(
        "plan, reinforce", "plan {case} --gamma 0.9 --estimator reinforce --time-limit 8", 2, 30
    ),
    Feature("plan, n-step", "plan probe --estimator n-step-return --n {n}", 2, 50, "steps"),
    Feature("plan, td0", "plan {case} --gamma 0.9 --estimator td0", 2, 40),
    Feature(
        "plan, td0 with a limit", "plan loop --estimator td0 --time-limit {n}", 3, 300, "steps"
    ),
    Feature(
        "plan, TD errors",
        "plan {case} --gamma 0.9 --estimator q-learning-error --tolerance 0.1",
        10,
        1_000,
    ),
    Feature("plan, a2c", "plan {case} --gamma 0.9 --estimator a2c", 4, 100),
    *_judged("reinforce", "", 1_000_000),
    *_judged("td0", "", 100_000),
    *_judged("ppo", "", 300_000),
    Feature("sample, a log", _logged("q-learning"), 100, 1_000_000, "steps", function=""),
    _replayed("q-learning", 1_000_000),
    _replayed("q-lambda", 300_000),
    Feature("transitions", "transitions probe {log_file}", 100, 1_000_000, "steps", _logged("td0")),
    Feature(
        "accuracy",
        f"accuracy loop {{rows_file}} {_FINAL_TABLES} --tolerance 0.3",
        30,
        100_000,
        "runs",
        f"sample loop --estimator td0 {_FINAL_TABLES} --steps 50 --rows {{n}} --out {{rows_file}}",
    ),
    Feature("episodes", f"episodes {{case}} {_SHORT_EPISODES}", 4, 300),
    Feature(
        "expectation",
        f"expectation {{case}} {{estimates}} {_SHORT_EPISODES}",
        4,
        300,
        before=f"episodes {{case}} {_SHORT_EPISODES} --json --out {{episodes_file}}",
    ),
    Feature("claims", "claims {claims}", 10, 100_000, "claims"),
    Feature("vectors", "vectors gae --size {n}", 16, 10_000, "steps", function=""),
    Feature("derivatives", f"derivatives {{garnet}} {_FROM_START}", 10, 10_000),
    Feature("trpo", f"trpo {{garnet}} {_FROM_START}", 10, 200),
    Feature("a2c", "a2c {case} --gamma 0.9", 4, 3_000),
    Feature("ppo", "ppo {case} --gamma 0.9 --n 3", 4, 1_000),
    Feature("dqn", "dqn {garnet} --gamma 0.9 --loss huber", 10, 3_000),
    Feature("linear", "linear {garnet} --gamma 0.9 --features {features}", 10, 20_000),
    _method_checked("linear", "boyan --lambda 0.8", 300_000),
    Feature(
        "gaussian", "gaussian lqr --gamma 0.9 --dynamics {dynamics} --control {control}", 1, 20
    ),
    _method_checked("gaussian", "lqr", 300_000),
    Feature("search", "search --simulations {n}", 2, 300, "simulations"),
    Feature("search --self-play", "search --self-play {n}", 2, 3_000, "games"),
]
