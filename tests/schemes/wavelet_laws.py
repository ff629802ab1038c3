"""Wave's distributions, straight from their definitions, to 80 digits."""

import decimal
import functools
import itertools
import math
import operator
from decimal import Decimal

PRECISE = functools.partial(decimal.localcontext, prec=80)
CERTAIN = 2**16


@functools.cache
def _factorials():
    with PRECISE():
        return [*itertools.accumulate(range(1, 17000), operator.mul, initial=Decimal(1))]


def choose(n, k):
    f = _factorials()
    return f[n] / f[k] / f[n - k] if 0 <= k <= n else Decimal(0)


def binomial(n, q):
    return [choose(n, x) * q**x * (1 - q) ** (n - x) for x in range(n + 1)]


def entries(ratios):
    """The table of acceptance, from the ratios of wanted to proposed probabilities."""
    most = max(ratios.values())
    return {key: min(int(2**128 * (ratio / most)), 2**128 - 1) for key, ratio in ratios.items()}


class Laws:
    """To be used under PRECISE."""

    def __init__(self, p):
        self.p, self.zeros = p, p.n - p.weight
        self.free = p.half - p.k_u + p.surplus
        self.every_z = range(self.zeros // 2 + 1)
        self.joint, self.z_given_j = functools.cache(self._joint), functools.cache(self._z_given_j)
        self.eighths = [Decimal(8) ** -z for z in self.every_z]
        pairs = Decimal(2 * p.weight * self.zeros + math.comb(p.weight, 2))
        self.mean_t = p.half * pairs / (p.n * (p.n - 1))

    def _ways(self, singles, doubles):
        """Less a factor of 2^zeros."""
        return [
            choose(singles, self.zeros - 2 * z) * choose(doubles, z) * self.eighths[z]
            for z in self.every_z
        ]

    def _joint(self, t):
        p = self.p
        scale = choose(p.half, t) * Decimal(2) ** (self.zeros + p.half - p.weight)
        scale /= choose(p.n, p.weight)
        return [scale * each for each in self._ways(t, p.half - t)]

    def _z_given_j(self, j):
        ways = self._ways(self.free - j, j)
        total = sum(ways)
        return [each / total for each in ways]

    def omega(self, t):
        least = Decimal(2) ** -self.p.cut
        return {z: chance for z, chance in enumerate(self.joint(t)) if chance >= least}

    @functools.cached_property
    def every_t(self):
        """Those in Omega."""
        centre = int(self.mean_t)
        down = itertools.takewhile(self.omega, range(centre, -1, -1))
        up = itertools.takewhile(self.omega, range(centre + 1, self.p.half + 1))
        return sorted([*down, *up])

    @property
    def v_bias(self):
        fixed = self.p.k_v - self.p.surplus
        return round(CERTAIN * (self.mean_t - Decimal(2 * (self.p.half - fixed)) / 3) / fixed)

    def u_bias(self, t):
        mean_z = sum(z * chance for z, chance in enumerate(self.joint(t))) / sum(self.joint(t))
        return round(CERTAIN * (3 * mean_z + Decimal(1) / 3) / self.p.half)

    def v_table(self):
        count = self.p.k_v - self.p.surplus
        fixed = binomial(count, Decimal(self.v_bias) / CERTAIN)
        free = binomial(self.p.half - count, Decimal(2) / 3) + [0] * count

        def proposed(t):
            return sum(map(operator.mul, fixed, free[t::-1]))

        return entries({t: sum(self.omega(t).values()) / proposed(t) for t in self.every_t})

    def u_table(self, t):
        chances = binomial(self.p.half, Decimal(self.u_bias(t)) / CERTAIN)
        every_j = range(max(0, self.free - t), min(self.free, self.p.half - t) + 1)

        def proposed(z):
            return sum(chances[j] * self.z_given_j(j)[z] for j in every_j)

        return entries({z: wanted / proposed(z) for z, wanted in self.omega(t).items()})
