"""The records of the widths. Those `in_best` allow adaptive queries, and answer every one."""

from collections.abc import Callable
from dataclasses import dataclass

from bounds._queries import widths
from bounds._record import DERIVED, Bound


@dataclass(frozen=True, kw_only=True)
class Width(Bound):
    """A bound on a mechanism's error."""

    settings: Callable[..., dict[str, float]]  # tunes the mechanism, given n, k and delta
    mechanism: str  # describes it, once those settings are filled in


WIDTHS = (
    Width(
        name="nonadaptive",
        function=widths.nonadaptive_width,
        mechanism="the plain mean",
        label="the plain mean",
        formula="√(ln(2k/δ)/(2n))",
        source="Hoeffding's inequality and a union bound",
        status="published",
        in_best=False,
        settings=lambda n, k, delta: {},
        note="For the sample mean, and only for queries in [0, 1] that are fixed in advance.",
    ),
    Width(
        name="splitting",
        function=widths.splitting_width,
        mechanism="sample splitting, {points:,} points a query",
        label="sample splitting",
        formula="√(ln(2k/δ)/(2⌊n/k⌋))",
        source="Hoeffding's inequality and a union bound",
        status="published",
        in_best=True,
        settings=lambda n, k, delta: {"points": int(n // k)},
        note="For sample splitting.",
    ),
    Width(
        name="rounded_mean",
        function=widths.rounded_mean_width,
        mechanism="means rounded to multiples of 1/m, m = {m:,}",
        label="rounded mean",
        formula="√(((k−1) ln(m+1) + ln(2k/δ))/(2n)) + 1/(2m)",
        source=f"Nissim, Smith, Steinke, Stemmer and Ullman (2018), section 1.1; {DERIVED}",
        status="derived",
        in_best=True,
        settings=lambda *point: {"m": int(widths.best_rounding(*point)[0])},
        note="For means rounded to multiples of 1/m, at the best m.",
    ),
    Width(
        name="records",
        function=widths.records_width,
        mechanism="withhold all but records, rounded to 1/m, m = {m:,}",
        label="records only",
        formula="√((ln T + ln(2k/δ))/(2n)) + 1/(2m)",
        source=DERIVED,
        status="derived",
        in_best=False,
        settings=lambda n, k, delta, records: {
            "m": int(widths.best_records(n, k, delta, records, None)[0])
        },
        note="For a leaderboard that reveals at most r records, rounded to multiples of 1/m. T is "
        "the sum over j ≤ r of C(k, j)(m+1)^j.",
    ),
    Width(
        name="gaussian_transfer",
        function=widths.gaussian_transfer_width,
        mechanism="Gaussian noise, sigma = {sigma:.3g}",
        label="Gaussian, by transfer",
        formula="√2σ erfcinv(d/k) + e^(ρ + 2√(ρ ln(1/d))) − 1 + 6d/δ",
        source=f"the transfer theorem of Jung et al. (ITCS 2020); this form is {DERIVED}",
        status="derived",
        in_best=True,
        settings=lambda *point: {"sigma": float(widths.best_transfer_noise(*point)[0])},
        note="For Gaussian noise, with ρ = k/(2n²σ²), at the best σ and d.",
    ),
    Width(
        name="gaussian_information",
        function=widths.gaussian_information_width,
        mechanism="Gaussian noise, sigma = {sigma:.3g}",
        label="Gaussian, by information",
        formula="√((k/(nσ²) − ln(1−l))/(2nδl)) + σ√(2 ln(4k/δ))",
        source=f"after Rogers et al. (AISTATS 2020); constants {DERIVED}",
        status="derived",
        in_best=True,
        settings=lambda *point: {"sigma": float(widths.best_information_noise(*point)[0])},
        note="For Gaussian noise, at the best σ and 0 < l < 1.",
    ),
)
