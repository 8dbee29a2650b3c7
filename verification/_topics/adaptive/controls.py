"""False variants of the claims about adaptive queries, with the games that must refute them."""

import math
from dataclasses import replace

import bounds
from estimators import (
    DomainAverage,
    GaussianNoise,
    Hybrid,
    RoundedMean,
    SampleMean,
    SampleSplitting,
)
from verification._harness.claims import Claim, Subject
from verification._instances.protocols import AnyInstance
from verification._results import Parameters
from verification._statistics.moments import Rate
from verification._topics.adaptive.claims import CLAIMS, tau
from verification._topics.adaptive.instances import (
    boosting_game,
    compiled_attack,
    fingerprinting_game,
    lemma,
)

# With n eps**2 this large, the hybrid rarely falls back on its sample mean unless it is masked.
HYBRID_GAME: Parameters = {"n": 300, "eps": 0.33, "k": 360}
# Enough for the domain average, which loses at once under masks.
SHORT_GAME: Parameters = HYBRID_GAME | {"k": 20}
# A sample of one point, whose score soon reaches the threshold.
ACCUSING_GAME: Parameters = {"n": 1, "eps": 0.33, "k": 5000}


def _on(instance: AnyInstance, trials: int = 20, delta: float = 0.05) -> Subject:
    return Subject(instance, trials, sweeps={"delta": (delta,)})


def _nonadaptive(p: Parameters) -> float:
    return float(bounds.nonadaptive_width(n=p["n"], k=p["k"], delta=p["delta"]))


def _width_controls() -> tuple[Claim, ...]:
    game: Parameters = {"n": 1000, "k": 401}
    rounded = _on(boosting_game(RoundedMean(m=1000), **game))
    noisy = _on(boosting_game(GaussianNoise(sigma=0.001), **game))

    def largest_noise(p: Parameters, chance: float) -> float:
        return float(p["sigma"] * math.sqrt(2 * math.log(2 * p["k"] / chance)))

    return (
        CLAIMS["width.nonadaptive"].control(
            "q(error) ≤ √(ln(2k/δ)/(2n)), for adaptive queries",
            "lets the last query depend on the answers",
            _on(boosting_game(SampleMean(), **game)),
        ),
        CLAIMS["width.splitting"].control(
            "q(error) ≤ √(ln(2k/δ)/(2n))",
            "takes n for ⌊n/k⌋",
            _on(boosting_game(SampleSplitting(k=20), n=1000, k=20), trials=100),
            bound=_nonadaptive,
        ),
        CLAIMS["width.rounded_mean"].control(
            "q(error) ≤ √(ln(2k/δ)/(2n)) + 1/(2m)",
            "drops the count of transcripts",
            rounded,
            bound=lambda p: _nonadaptive(p) + 0.5 / p["m"],
        ),
        CLAIMS["width.records"].control(
            "q(error) ≤ the width for one record",
            "reveals every score, not only a record",
            rounded,
            bound=lambda p: bounds.records_width(
                n=p["n"], k=p["k"], delta=p["delta"], records=1, m=p["m"]
            ),
        ),
        CLAIMS["width.gaussian_transfer"].control(
            "q(error) ≤ σ√(2 ln(2k/δ))",
            "keeps only the size of the noise",
            noisy,
            bound=lambda p: largest_noise(p, p["delta"]),
        ),
        CLAIMS["width.gaussian_information"].control(
            "q(error) ≤ √(1/(2nδ)) + σ√(2 ln(4k/δ))",
            "drops the information that the answers carry, k/(nσ²)",
            noisy,
            bound=lambda p: (2 * p["n"] * p["delta"]) ** -0.5 + largest_noise(p, p["delta"] / 2),
        ),
    )


def controls() -> tuple[Claim, ...]:
    averaged = _on(fingerprinting_game(DomainAverage(), **HYBRID_GAME))
    hybrid = Hybrid(eps=HYBRID_GAME["eps"])
    return (
        *_width_controls(),
        CLAIMS["fingerprinting"].control(
            "E[(f(x) − p)Σ(xᵢ − p) + |f(x) − mean x|] ≥ 0.167",
            "raises the constant just above 1/6",
            Subject(lemma(10)),
            bound=lambda _: 0.167,
        ),
        CLAIMS["attack.bounded_scores"].control(
            "every |z| ≤ τ − 1",
            "forgets the step that crosses the threshold",
            _on(compiled_attack(SampleMean(), **ACCUSING_GAME), trials=100),
            bound=lambda p: tau(p) - 1,
        ),
        CLAIMS["attack.few_accusations"].control(
            "P(over εN/8 accused outside the sample) ≤ e^(−εN/64), with τ = 2",
            "shrinks τ",
            _on(compiled_attack(SampleMean(), n=24, eps=0.25, k=1000, tau=2), trials=100),
        ),
        CLAIMS["attack.outside_scores"].control(
            "q(Σz outside the sample) ≤ τ√(2N ln(1/δ)), for any mechanism",
            "lets the mechanism average over the domain",
            _on(compiled_attack(DomainAverage(), n=2, eps=0.1, k=10**6), trials=6, delta=0.01),
        ),
        replace(CLAIMS["attack.total_score"], statistic=Rate("very_high_total")).control(
            "P(Σz ≥ k/4) ≥ 0.99, for the sample mean",
            "raises the constant above 1/6",
            _on(compiled_attack(SampleMean(), n=24, eps=0.25, k=3000), trials=100),
        ),
        CLAIMS["lower_bound.natural"].control(
            "P(analyst wins) ≥ 2/3, against any mechanism",
            "drops the word natural",
            averaged,
        ),
        CLAIMS["lower_bound.masked"].control(
            "P(analyst wins) ≥ 2/3, against the hybrid, without masks",
            "drops the masks",
            _on(fingerprinting_game(hybrid, **HYBRID_GAME), trials=30),
        ),
        CLAIMS["lower_bound.computational"].control(
            "P(analyst wins) ≥ 2/3, with a generator of zeros",
            "drops pseudorandomness",
            _on(fingerprinting_game(DomainAverage(), **SHORT_GAME, masks="zero_masked")),
        ),
    )
