"""Linear TD by other means than the product's: expected traces, elimination and long powers."""

from decimal import Decimal, localcontext
from fractions import Fraction


def exact(entry):
    def read(x):
        return [read(y) for y in x] if isinstance(x, list) else x and Fraction(x)

    return read(entry["exact"])


def dot(x, y):
    return sum(a * b for a, b in zip(x, y, strict=True))


def times(a, b):
    return [[dot(row, column) for column in zip(*b, strict=True)] for row in a]


def reduced(rows):
    rows, done = [list(row) for row in rows], []
    for column in range(len(rows[0]) if rows else 0):
        if pivot := next((row for row in rows if row[column]), None):
            rows.remove(pivot)
            pivot = [Fraction(x) / pivot[column] for x in pivot]
            for row in rows + done:
                if factor := row[column]:
                    row[:] = [x - factor * y for x, y in zip(row, pivot, strict=True)]
            done.append(pivot)
    return done


def rank(rows):
    return len(reduced(rows))


def series(p, sides):
    """The x = sides + p x."""
    n = len(p)
    rows = [[(i == j) - p[i][j] for j in range(n)] + list(sides[i]) for i in range(n)]
    return [row[n:] for row in reduced(rows)]


def fate(m, c):
    """Of w -> m w + c, from the size of its 2^60th power and whether that still moves."""
    with localcontext(prec=120):
        rows = [[*row, shift] for row, shift in zip(m, c, strict=True)] + [[0] * len(m) + [1]]
        step = power = [[Decimal(x.numerator) / x.denominator for x in row] for row in rows]
        for _ in range(60):
            power = times(power, power)
            if max(abs(x) for row in power for x in row) > 10**9:
                return "diverges"
        pairs = zip(power, times(step, power), strict=True)
        moves = max(abs(x - y) for old, new in pairs for x, y in zip(old, new, strict=True))
    return "oscillates" if moves > 1e-30 else "converges"


def fate_at(a, b, size):
    m = [[(i == j) - size * x for j, x in enumerate(row)] for i, row in enumerate(a)]
    return fate(m, [size * x for x in b])


def fate_of_flow(a, b):
    """The trapezoid rule keeps the fate of dw/dt = b - a w at any step size."""
    h = Fraction(100, 997)
    sides = [
        [(i == j) - h * x for j, x in enumerate(row)] + [2 * h * b[i]] for i, row in enumerate(a)
    ]
    step = series([[-h * x for x in row] for row in a], sides)
    return fate([row[:-1] for row in step], [row[-1] for row in step])


class Task:
    """The model and the settings of a sheet."""

    def __init__(self, sheet):
        settings, model = sheet["settings"], sheet["model"]
        self.gamma, self.lam = exact(settings["gamma"]), exact(settings["lambda"])
        self.x, self.w = exact(settings["features"]), exact(settings["weights"])
        self.start = exact(settings["start"])
        target = exact(settings["policy"])
        behaviour = exact(settings.get("behaviour", settings["policy"]))
        state = model["states"].index
        #: By state: chance under the behaviour, ratio, reward, next state, terminated.
        self.moves = [[] for _ in self.x]
        for name, action, after, chance, reward, ends in model["outcomes"]:
            s, a = state(name), model["actions"].index(action)
            if mu := behaviour[s][a]:
                move = mu * Fraction(chance), target[s][a] / mu, Fraction(reward), state(after)
                self.moves[s].append((*move, ends))

    def matrix(self, factor, with_ratio=True):
        p = [[Fraction(0)] * len(self.x) for _ in self.x]
        for s, moves in enumerate(self.moves):
            for chance, ratio, _, after, ends in moves:
                p[s][after] += 0 if ends else factor * chance * (ratio if with_ratio else 1)
        return p

    def shares(self):
        """The balance equations of the chain that restarts."""
        n = len(self.x)
        p = self.matrix(1, with_ratio=False)
        p = [[x + (1 - sum(row)) * y for x, y in zip(row, self.start, strict=True)] for row in p]
        balance = [[p[j][i] - (i == j) for j in range(n)] + [0] for i in range(n)]
        return [row[n] for row in reduced([*balance, [1] * (n + 1)])]

    def values(self):
        rewards = [[sum(m[0] * m[1] * m[2] for m in moves)] for moves in self.moves]
        return [row[0] for row in series(self.matrix(self.gamma), rewards)]

    def system(self, d):
        """The backward view: A = E[z (x - gamma x')'] and b = E[z r], with E[z; s] solved for."""
        inflow = list(zip(*self.matrix(self.gamma * self.lam), strict=True))
        traces = series(inflow, [[d[s] * x for x in row] for s, row in enumerate(self.x)])
        k = range(len(self.w))
        a, b = [[0] * len(k) for _ in k], [0] * len(k)
        for s, moves in enumerate(self.moves):
            for chance, ratio, reward, after, ends in moves:
                slope = [self.x[s][j] - (0 if ends else self.gamma * self.x[after][j]) for j in k]
                for i in k:
                    z = chance * ratio * traces[s][i]
                    a[i] = [x + z * y for x, y in zip(a[i], slope, strict=True)]
                    b[i] += z * reward
        return a, b
