"""The race and degree bounds in mpmath, written from their statements.

Each minimum is found by golden section, over the logit of the share that the variable takes of its
limit. Nothing here uses a derivative, or a rearrangement that the package uses.
"""

import functools

import mpmath as mp

precise = mp.workdps(60)


def minimum(f, limit):
    """Minimise f on (0, limit), where it falls and then rises."""

    def at(logit):
        return f(limit / (1 + mp.exp(-logit)))

    low, high, ratio = mp.mpf(-100), mp.mpf(60), (mp.sqrt(5) - 1) / 2
    a, b = high - ratio * (high - low), low + ratio * (high - low)
    at_a, at_b = at(a), at(b)
    while high - low > 1e-11:
        if at_a < at_b:
            high, b, at_b = b, a, at_a
            a = high - ratio * (high - low)
            at_a = at(a)
        else:
            low, a, at_a = a, b, at_b
            b = low + ratio * (high - low)
            at_b = at(b)
    assert -99 < low < 59, "the minimum is at an end of the search"
    return at_a


@precise
def log_mgf(n, gamma, lam, theorem):
    n, lam, y = mp.mpf(n), mp.mpf(lam), mp.mpf(lam) * gamma
    log_z = -mp.log1p(-2 * y) / 2 if theorem == "A" else y - mp.log1p(-y) / 2
    return lam**2 / (8 * n) + log_z


def largest_lam(gamma, theorem):
    """Return the theorem's limit on lam, or 1e20 if that is less: no minimum lies so far out."""
    return 1 / max((2 if theorem == "A" else 1) * mp.mpf(gamma), mp.mpf(10) ** -20)


@precise
def race(n, gamma, delta, theorem):
    log_odds = -mp.log(delta)
    return minimum(
        lambda lam: (log_odds + log_mgf(n, gamma, lam, theorem)) / lam, largest_lam(gamma, theorem)
    )


@precise
def moment(n, gamma, p, theorem):
    p = mp.mpf(p)
    return minimum(
        lambda lam: p / (mp.e * lam) * mp.exp((mp.log(2) + log_mgf(n, gamma, lam, theorem)) / p),
        largest_lam(gamma, theorem),
    )


@functools.cache
@precise
def coefficients():
    """Return d_k / k! up to k = 70. The rest adds less than 1e-38 to phi."""
    known = {0: 0, 1: 0, 3: 2, 5: 22}
    return [known.get(k, mp.sqrt(abs(k - 1)) ** k) / mp.factorial(k) for k in range(71)]


@precise
def phi(y):
    total = mp.mpf(0)
    for coefficient in reversed(coefficients()):
        total = total * y + coefficient
    return total


@functools.cache
@precise
def root_of_phi():
    return mp.findroot(lambda y: phi(y) - 1, 0.85)


@precise
def trace(y):
    return 1 / (1 - phi(y))


@precise
def degree(n, gamma, delta):
    n, gamma, log_odds = mp.mpf(n), mp.mpf(gamma), -mp.log(delta)

    def bound(theta):
        cost = (log_odds - mp.log1p(-phi(n * theta * gamma))) / n + mp.log1p(-theta) ** 2 / 8
        return mp.expm1(cost) / theta

    return gamma + minimum(bound, 1 / max(1, n * gamma / root_of_phi()))


@precise
def risk_grid(n, gamma, delta):
    n, gamma, log_odds = mp.mpf(n), mp.mpf(gamma), -mp.log(delta)
    first = 1 / mp.sqrt(8 * n * log_odds)
    count = 1 + max(0, int(mp.ceil(mp.log(first / (gamma / log_odds + 1 / (4 * n)), 2))))
    return [gamma / log_odds + first / 2**j for j in range(count)]


@precise
def risk(n, gamma, delta, empirical_risk):
    grid, gamma, bounds = risk_grid(n, gamma, delta), mp.mpf(gamma), [mp.mpf(1)]
    for s in grid:
        theta = 1 / (n * (2 * gamma + s))
        cost = -mp.log(delta) + mp.log(len(grid)) + mp.log1p(2 * gamma / s) / 2
        bounds.append(mp.expm1(-theta * empirical_risk - cost / n) / mp.expm1(-theta))
    return min(bounds)


@precise
def excess_risk(n, delta, radius, lipschitz, loss_range):
    """Minimise over lam the sum that the closed form minimises by hand."""
    n, log_odds = mp.mpf(n), mp.log(2 / mp.mpf(delta))
    hoeffding = loss_range * mp.sqrt(log_odds / (2 * n))

    def bound(lam):
        gamma = 2 * mp.mpf(lipschitz) ** 2 / (lam * n)
        gap = hoeffding + gamma * (log_odds + mp.sqrt(log_odds) + 1.5)
        return gap + lam * mp.mpf(radius) ** 2 / 2 + hoeffding

    return minimum(bound, mp.mpf(10) ** 9)
