"""The tables that set rloracle's solvers beside their peers."""

import sys
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from models import FAMILIES
from processes import DISCOUNT, WORK, Contestant, model_file, time_command, time_solve
from race import Heat, disagreement, qualifiers, run_heat
from report import figure, print_row, start_table

# A peer is stopped at this multiple of the best peer's time: generously while it may yet catch up
# at a larger size, and promptly at the last.
PILOT_LAG, MIDDLE_LAG, LAST_LAG = 5, 3, 1.25


def peer(name: str, *methods: str) -> list[Contestant]:
    return [Contestant(name, method) for method in methods]


def time_from_file(model: Path, policy: str, digits: int, threads: int = 1) -> tuple[float, float]:
    accuracy = ["--digits", digits] if digits else ["--exact"]
    question = ["--gamma", DISCOUNT, "--policy", policy, *accuracy, "--show", "v"]
    output = ["--json", "--out", WORK / "output.json"]
    return time_command(["solve", model, *question, *output], threads)


@dataclass(frozen=True)
class Comparison:
    title: str
    policy: str
    digits: int  # 0 asks for fractions
    peers: list[Contestant]
    families: list[str]
    sizes: list[int]
    patience: float  # a peer may take this many times as long as rloracle
    pilot_size: int | None = None  # where each peer's method is chosen; without it, all are run
    peer_digits: int | None = None  # how far the peers must agree, if less than `digits`
    from_file: bool = False  # the ratio is of the times from file to output

    def heat(
        self, model: Path, entrants: list[Contestant], lag: float, timeout: float
    ) -> tuple[float, int, Heat]:
        """rloracle's time on one thread, the number of states with actions, and the peers'."""
        print(model.name, file=sys.stderr)
        ours = time_solve(Contestant("rloracle", self.policy), model, self.digits, 0)
        heat = run_heat(
            entrants,
            lambda who, limit: time_solve(who, model, self.digits, limit),
            lambda values: disagreement(ours.values, values, self.peer_digits or self.digits),
            min(timeout, max(timeout / 8, self.patience * ours.seconds)),
            lag,
        )
        return ours.seconds, len(ours.values), heat

    def print_family(self, family: str, sizes: list[int], timeout: float) -> list[str]:
        """Returns a note on each peer that failed or disagreed."""
        notes = []
        entrants = self.peers
        if self.pilot_size and self.pilot_size < sizes[0]:
            size = self.pilot_size
            *_, pilot = self.heat(model_file(family, size), entrants, PILOT_LAG, timeout)
            entrants = qualifiers(pilot)
            notes += faults(family, size, pilot)
        timed_out: dict[Contestant, float] = {}
        for size in sizes:
            model = model_file(family, size)
            lag = LAST_LAG if size == sizes[-1] else MIDDLE_LAG
            one, states, heat = self.heat(model, entrants, lag, timeout)
            two = time_solve(Contestant("rloracle", self.policy), model, self.digits, 0, 2).seconds
            whole = [time_from_file(model, self.policy, self.digits, n)[0] for n in (1, 2)]
            ours = whole[0] if self.from_file else one
            print_row(
                [
                    family,
                    f"{states:,}",
                    *map(figure, (one, two, *whole)),
                    *self.peer_cells(heat, timed_out, ours),
                ]
            )
            notes += faults(family, size, heat)
            entrants = heat.ranking()
            if not entrants:
                timed_out |= heat.stopped
        return notes

    def peer_cells(self, heat: Heat, timed_out: dict[Contestant, float], ours: float) -> list[str]:
        """The best peer, its time, the ratio, and what became of the other peers.

        Where all were `timed_out` at a smaller size, the limit that they passed there stands in.
        """
        times = [(who, "", heat.finished[who]) for who in heat.ranking()]
        times += [(who, "> ", seconds) for who, seconds in (timed_out | heat.stopped).items()]
        others = [f"{who} {sign}{figure(seconds)}" for who, sign, seconds in times[1:]]
        others += [f"{who} failed or disagreed" for who in heat.faults]
        entered = {who.name for who in (*heat.finished, *heat.stopped, *heat.faults)}
        if skipped := sorted({who.name for who in self.peers} - entered):
            others.append(f"out at a smaller size: {', '.join(skipped)}")
        if not times:
            return ["", "", "", "; ".join(others)]
        who, sign, seconds = times[0]
        ratio = f"**{sign}{figure(seconds / ours)}×**"
        return [str(who), sign + figure(seconds), ratio, "; ".join(others)]

    def __call__(self, options: Namespace) -> None:
        ours = ["Solve", "2 threads", "File to output", "2 threads"]
        ratio = "Peer ÷ file to output" if self.from_file else "Peer ÷ solve"
        start_table(
            self.title, ["Model", "States", *ours, "Best peer", "Its time", ratio, "Others"]
        )
        notes = []
        for family in options.families or self.families:
            # On dense rows no exact peer finishes past the first size.
            sizes = self.sizes[:1] if family == "dense" else self.sizes
            notes += self.print_family(family, sorted(options.sizes or sizes), options.timeout)
        if notes:
            print("\nLeft out of the ratios:\n", *notes, sep="\n")


def faults(family: str, size: int, heat: Heat) -> list[str]:
    return [f"- {family} {size:,}, {who}: {fault}" for who, fault in heat.faults.items()]


CLASSIC = ["grid", "garnet", "chain"]

exact = Comparison(
    "Exact values of the uniform policy, in lowest terms",
    policy="uniform",
    digits=0,
    peers=peer("FLINT", "default", "dixon")
    + peer("LinBox", "dixon")
    + peer("Eigen", "components-colamd", "components-amd", "components-natural")
    + peer("Eigen", "whole-colamd", "whole-amd", "whole-natural")
    + peer("Storm", "uniform-sink-topological", "uniform-sink-policy"),
    families=list(FAMILIES),
    sizes=[1000, 2500],
    pilot_size=300,
    patience=60,
)

eigen = Comparison(
    "The same against Eigen's rational SparseLU alone, run to its end",
    policy="uniform",
    digits=0,
    peers=[who for who in exact.peers if who.name == "Eigen"],
    families=["grid"],
    sizes=[1000],
    pilot_size=300,
    patience=2000,
)

exact_control = Comparison(
    "Exact optimal values and actions",
    policy="optimal",
    digits=0,
    peers=peer("Storm", "optimal-sink-policy", "optimal-sink-topological"),
    families=list(FAMILIES),
    sizes=[1000, 2500],
    pilot_size=100,
    patience=50,
)

digits = Comparison(
    "The uniform policy's values to 50 proven digits",
    policy="uniform",
    digits=50,
    peers=peer("MPFR", "gauss-seidel"),
    families=CLASSIC,
    sizes=[1000, 10_000],
    patience=3000,
)

from_file = Comparison(
    "From file to output: 50 proven digits against SciPy's unproven doubles",
    policy="uniform",
    digits=50,
    peers=peer("SciPy", "bicgstab", "spsolve-COLAMD", "spsolve-MMD_AT_PLUS_A"),
    families=CLASSIC,
    sizes=[100_000],
    patience=30,
    peer_digits=9,
    from_file=True,
)

control = Comparison(
    "Optimal values to 1e-10",
    policy="optimal",
    digits=10,
    peers=peer("QuantEcon", "mpi-20", "mpi-100", "pi", "vi")
    + peer("mdpsolver", "mpi-standard", "mpi-gs", "pi-standard", "vi-standard", "vi-gs")
    + peer("Storm", "optimal-discounted-topological", "optimal-sink-topological")
    + peer("Storm", "optimal-sink-optimistic", "optimal-sink-interval", "optimal-sink-sound"),
    families=[*CLASSIC, "inventory", "maze"],
    sizes=[100_000],
    pilot_size=10_000,
    patience=30,
)


def memory(options: Namespace) -> None:
    start_table(
        "Peak memory for 30 proven digits of the uniform policy's values",
        ["Model", "States asked", "File to output", "Peak memory, GB"],
    )
    for family in options.families or CLASSIC:
        for size in options.sizes or [1_000_000]:
            seconds, peak = time_from_file(model_file(family, size), "uniform", 30)
            print_row([family, f"{size:,}", figure(seconds), figure(peak / 1e9)])
