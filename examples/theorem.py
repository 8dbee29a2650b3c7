"""Check a theorem of your own on every built-in witness and learner.

Run it with `python examples/theorem.py`.
"""

from estimators import Memorizer
from verification import Claim, Control, Statistic, check_contract, verify

# Every γ-stable learner with a loss in [0, 1] has E|gap| ≤ 2γ + 1/√n.
THEOREM = Claim(
    id="mine.abs_mean",
    statement="E|Δ| ≤ 2γ + 1/√n",
    source="a weaker form of the influence bound on the second moment",
    statistic=Statistic.ABS_MEAN,
    bound=lambda n, gamma: 2 * gamma + n**-0.5,
    # A control is a near miss that has to be refuted. It shows that the checks can fail.
    controls=[
        Control(
            statement="E|Δ| ≤ γ/2 + 1/√n",
            bound=lambda n, gamma: gamma / 2 + n**-0.5,
            witness=Memorizer(n=10_000, gamma=0.1),
        )
    ],
)

if __name__ == "__main__":
    check_contract(THEOREM)
    # Without `only`, it runs on all the witnesses and learners of the quick profile.
    results = verify(claims=[THEOREM], only="*@*,n=1e4,*")
    print(results)
    raise SystemExit(1 if results.unexpected else 0)
