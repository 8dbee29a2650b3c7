"""What every registered claim must have."""

from dataclasses import replace

import pytest

from verification._harness.plan import plan
from verification._topics.profiles import all_claims, built_in_profile

PROVED = ("theorem", "lower_bound")
REQUIRED = {
    "stability": "mean abs_mean lower.mean lower.second_moment",
    "learner": "erm.stability gd.stability sgd.stability gd_nonsmooth.stability "
    "private_prediction.stability erm.excess_risk gd.excess_risk erm.rates",
    "proof": "max_to_tail stable_max exponential_mechanism gap_sensitivity private_selection "
    "centering unbiased_second_moment leave_one_out",
    "adaptive": "fingerprinting attack.bounded_scores attack.few_accusations "
    "attack.outside_scores attack.total_score lower_bound.natural lower_bound.masked "
    "lower_bound.computational published.reusable_holdout published.ladder",
    "composition": "independence encrypermute prefix failure computational",
    "erratum": "erm_stability chebyshev_rate max_to_tail unrounded_mean final_gap",
}


def faults(profile):
    planned = {check.claim.id for check in plan(profile)}
    controlled = {claim.control_of for claim in profile.claims if claim.id in planned}
    for claim in profile.claims:
        if not claim.source:
            yield f"{claim.id} has no source"
        if claim.id not in planned:
            yield f"{claim.id} has no instance"
        if claim.kind in PROVED and claim.id not in controlled:
            yield f"{claim.id} has no control"


@pytest.mark.parametrize("name", ["quick", "standard", "deep"])
def test_every_claim_has_a_source_an_instance_and_a_control(name):
    assert list(faults(built_in_profile(name))) == []


def test_the_contract_catches_a_bare_claim():
    profile = built_in_profile("quick")
    bare = replace(profile.claims[0], id="bare", source="", runs_on="nothing")
    found = faults(replace(profile, claims=(*profile.claims, bare)))
    assert list(found) == [f"bare has no {what}" for what in ("source", "instance", "control")]


def test_both_papers_are_covered():
    required = {f"{family}.{name}" for family, names in REQUIRED.items() for name in names.split()}
    assert required <= {claim.id for claim in all_claims()}


@pytest.mark.parametrize("claim", [c for c in all_claims() if c.kind in PROVED], ids=lambda c: c.id)
def test_every_theorem_has_an_earned_pass_and_a_refuted_control(quick, claim):
    assert any(c.claim == claim.id and c.verdict == "holds" and not c.trivial for c in quick.checks)
    controls = {other.id for other in all_claims() if other.control_of == claim.id}
    assert {c.verdict for c in quick.checks if c.claim in controls} == {"violated"}


def test_all_five_errata_are_refuted_and_explained(quick):
    errata = [check for check in quick.checks if check.kind == "erratum"]
    assert all(check.refuted for check in errata)
    [table] = [table for table in quick.tables if table.topic == "errata"]
    assert len({check.claim for check in errata}) == len(table.rows) == 5
    for row in table.rows:
        corrected = row[2].rpartition("Checked as ")[2].rstrip(".")
        assert {c.verdict for c in quick.checks if c.claim == corrected} in (
            {"holds"},
            {"consistent"},
        )
