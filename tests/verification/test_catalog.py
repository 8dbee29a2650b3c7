"""Each bound, witness and learner is one record, and everything else follows from it."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import bounds
import estimators
from verification import Results, plot_sandwich, plot_tail, verify
from verification._catalog.learners import LEARNERS, STABILITY_THEOREMS
from verification._catalog.witnesses import WITNESSES
from verification._report.drawing import png
from verification._results import FigureRecord
from verification._topics.profiles import all_claims
from verification._topics.stability import best_bound

BOUNDS = [record for records in bounds.CATALOG.values() for record in records]


@pytest.mark.parametrize("record", [*BOUNDS, *WITNESSES, *STABILITY_THEOREMS], ids=lambda r: r.name)
def test_a_report_can_tell_from_the_source_what_is_derived(record):
    assert ("derived in docs/" in record.source) == (record.status == "derived")


def test_no_preprint_is_in_the_best_bound():
    assert not any(record.in_best for record in BOUNDS if record.status == "preprint")


@pytest.mark.parametrize("family", bounds.CATALOG)
def test_every_bound_has_a_claim_that_states_its_formula(family):
    claims = [claim for claim in all_claims() if claim.kind != "control"]
    for record in bounds.CATALOG[family]:
        assert any(record.formula in c.statement and record.source == c.source for c in claims)


def test_every_public_witness_and_learner_has_a_record():
    classes = [c for name in estimators.__all__ if isinstance(c := getattr(estimators, name), type)]
    assert {c for c in classes if hasattr(c, "law")} == {r.type for r in WITNESSES} - {None}
    learners = {c for c in classes if hasattr(c, "losses") or hasattr(c, "losses_in_order")}
    assert learners == {record.type for record in LEARNERS}


@pytest.mark.parametrize(
    "record", [r for r in WITNESSES if r.type and r.coin], ids=lambda r: r.name
)
@pytest.mark.parametrize("n", [7, 12])
def test_refute_and_the_suite_mean_the_same_function(record, n):
    witness, heads = record.type(n=n, gamma=0.25), np.arange(n + 1)
    points = [(1, False), (-1, False), (1, True), (-1, True)]
    in_refute = [np.interp(heads, *np.array(k, float).T) for k in record.coin(n, Fraction(1, 4))]
    in_suite = [witness.loss(total=2 * heads - n, sign=sign, seen=seen) for sign, seen in points]
    assert np.allclose(in_refute, in_suite, rtol=0, atol=1e-15)


def test_the_map_takes_any_number_of_bounds(monkeypatch):
    first = bounds.CATALOG["tail"][0]
    more = [replace(first, name=f"copy{i}", label=f"copy {i}") for i in range(30)]
    monkeypatch.setattr(bounds, "CATALOG", {"tail": (*more, *bounds.CATALOG["tail"])})
    tail = bounds.tail
    monkeypatch.setattr(
        bounds,
        "tail",
        lambda method, **at: tail(**at, method=first.name if "copy" in method else method),
    )
    panel = best_bound.panel(0.05, paper_only=False)
    assert "influence (derived)" in {panel.regions[region] for row in panel.grid for region in row}
    figure = FigureRecord(name="map", title="", caption="", columns=1, panels=[panel])
    assert png(FigureRecord.model_validate_json(figure.model_dump_json())).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("claim", "drawn"),
    [
        ("mean", set()),
        ("second_moment.refined", {"second_moment_against_n"}),
        ("tail.mcdiarmid", {"tail", "gap_against_n"}),
    ],
)
def test_a_filtered_run_draws_only_the_figures_of_its_checks(tmp_path, claim, drawn):
    only = f"stability.{claim}@erm.logistic.anes96,n=1e4,*"
    results = verify(only=only, trials=200, jobs=1, out=tmp_path)
    assert (
        {file.stem for file in tmp_path.glob("*.png")} == {f.name for f in results.figures} == drawn
    )
    if not drawn:  # a program can still ask for the others
        assert plot_tail(Results.load(tmp_path)).get_xlabel() == "δ"
        assert plot_sandwich(results).get_xlabel() == "γ√n"
