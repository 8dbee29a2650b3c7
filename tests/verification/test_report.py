import json
import math
import re
import shutil
from html import escape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

import bounds
import verification
from tests.verification.toys import claim, run_toys, subject, uniform
from verification import Results, write_report
from verification._report.methods import PUBLISHED_LABEL
from verification._report.opening import opening_figure
from verification._report.pages import pages_of
from verification._report.story import Story

SAMPLES = sorted((Path(__file__).parent / "formats").glob("results-*.json"))


def html(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def render(results):
    """Join all of a report's pages."""
    return "\n".join(pages_of(results)[0].values())


def edited(results, claim, **update):
    checks = [c.model_copy(update=update) if c.claim == claim else c for c in results.checks]
    return results.model_copy(update={"checks": checks})


def test_the_report_is_short_and_opens_with_plain_answers_and_one_figure(quick, quick_folder):
    report = (quick_folder / "report.md").read_text("utf-8")
    assert len(report.split()) <= 3000
    first = report.partition("\n## ")[0]
    stated = sum(claim.kind in ("theorem", "lower_bound") for claim in quick.claims)
    assert "**Nothing unexpected.**" in first
    assert f"{stated} of the {stated} theorems held" in first
    assert len(re.findall(r"^- \*\*.*\?\*\* ", first, re.M)) == 5
    assert re.findall(r"!\[.*\]\((.*)\)", first) == ["summary.png"]
    assert "`" not in first
    assert "gapcheck verify --profile quick --seed 0\n" in report


@pytest.mark.parametrize("delta", [0.05, 1e-6])
def test_the_opening_figure_holds_the_two_bounds_and_the_best_witness(quick, delta):
    witness, _, _ = opening_figure(quick).panels
    published, best, measured = (dict(series.points)[delta] for series in witness.series)
    point = {"n": 1e6, "gamma": 1e-3, "delta": delta}
    chebyshev = math.sqrt((16e-6 + 2e-6) / delta)
    main = 8 * math.sqrt((2e-3 + 1e-6) * math.log(8 / delta))
    assert published == pytest.approx(min(chebyshev, main))
    assert best == bounds.tail(**point)
    assert measured == pytest.approx(bounds.tail_lower(**point))


@pytest.mark.parametrize("n", [1e4, 1e6, 1e8])
def test_stability_beats_uniform_convergence_where_the_report_says(quick_folder, quick, n):
    report = (quick_folder / "report.md").read_text("utf-8")
    assert re.search(r"below about 1/\(3√n\).*below about 1/\(5n\)", report)
    uniform = (1 + math.sqrt(math.log(20) / 2)) / math.sqrt(n)  # LR = 1/2 and B = 1
    for method, stated in (("best", 1 / (3 * math.sqrt(n))), ("published", 1 / (5 * n))):
        below, above = bounds.tail(
            n=n, gamma=[0.9 * stated, 1.1 * stated], delta=0.05, method=method, symmetric=True
        )
        assert below < uniform < above


def test_the_table_of_slacks_uses_the_best_witness_as_the_sandwich_does(quick):
    rows = {row[0]: row for row in Story(quick).tightness.rows}
    point = {"n": 1e6, "gamma": 1e-3, "delta": 1e-6}
    expected = bounds.tail(**point, method="degree") / bounds.tail_lower(**point)
    assert float(rows["degree"][3]) == pytest.approx(expected, rel=2e-3)
    assert float(rows[PUBLISHED_LABEL][4]) <= float(rows["Bousquet–Elisseeff (3)"][4])


def test_the_report_gives_the_three_slacks_and_the_coins_caveat(quick):
    found = dict(Story(quick).learners)
    assert "at most 2.0" in found["Orthogonal points"]
    assert re.search(r"slack of 2\.83.*main bound.*slack of 2,950", found["The marks problem"])
    assert re.search(
        r"derived.*slack of 1\.13.*n = 1e6.*only the bound's allowance", found["A biased coin"]
    )


@pytest.fixture(scope="module")
def reference():
    return Results.load(Path(__file__).parents[2] / "reports" / "reference")


def test_the_report_counts_the_papers_attack_apart_from_ours(reference):
    rule, printed, faster = Story(reference).attacks[:3]
    assert "ε = 0.25, and mechanisms that look only at their sample" in rule
    (masked,) = (line for line in Story(reference).attacks if "masks its queries" in line)
    assert re.search(r"attack won 0 of 50 games.* won 240 of 240 .*ε = 0\.2 or 0\.33", masked)
    assert re.search(r"print it won 60 of 60 games, against the plain .*1,897,883 queries", printed)
    assert re.search(r"variant.* 300 of 300 .*5 mechanisms.*50 to 150 .*only 2 points", faster)


def test_the_closest_bound_on_real_data_is_over_every_learner_and_is_marked(reference):
    checks = reference.to_pandas()
    on_real_data = checks[checks["instance"].str.contains("anes96,|randhie,")]
    tails = on_real_data[on_real_data["claim"].str.startswith("stability.tail.")]
    answer = dict(Story(reference).answers)["How close do real learners come?"]
    assert f"stable learners (derived) is about {tails['slack'].min():.0f} times" in answer
    published = tails[tails["claim"] == "stability.tail.published"]["slack"].min()
    stated = re.search(r"published one about (\d+) times", answer)[1]
    assert int(stated) == pytest.approx(published, rel=0.05)
    examples = tails["instance"].nunique(), tails.dropna(subset="slack")["instance"].nunique()
    assert (
        "Of {} examples, {} had".format(*examples) in dict(Story(reference).learners)["Real data"]
    )


def test_an_unstable_model_stays_below_the_bounds_where_the_caption_says(reference):
    _, coin, survey = opening_figure(reference).panels
    # On the coin, no weight of norm 1 has a gap above the error of the share of heads.
    for delta, bound in coin.series[1].points:
        assert 2 * math.exp(-2 * 1e4 * bound**2) < delta
    drawn = {bound for _, bound in survey.series[1].points}
    checks = [
        check
        for check in reference.checks
        if check.instance.startswith("erm.logistic.anes96,")
        and check.claim.startswith("stability.tail.")
        and check.bound / check.params["loss_range"] in drawn
    ]
    assert len(checks) >= len(drawn)
    assert all(check.trivial for check in checks)


def test_a_claim_that_only_a_search_met_is_said_to_be_not_refuted():
    stored = Results.load(Path(__file__).parent / "formats" / "results-1-own.json")
    assert re.search(r"`own\.stability` .* not refuted, and not confirmed \|", render(stored))


def test_every_link_of_the_report_leads_somewhere(quick, quick_folder):
    pages = {file.name: file.read_text("utf-8") for file in quick_folder.glob("*.md")}
    links = {link for page in pages.values() for link in re.findall(r"[^\\]\]\((.*?)\)", page)}
    assert {f"{figure.name}.png" for figure in quick.figures} < links
    for link in links:
        name, _, anchor = link.partition("#")
        assert (quick_folder / name).exists()
        if anchor:
            headings = re.findall("^#+ (.*)", pages[name], re.M)
            assert anchor in {heading.lower().replace(" ", "-") for heading in headings}


def test_the_linked_pages_have_every_claim_and_every_table(quick, quick_folder):
    claims = (quick_folder / "report-claims.md").read_text("utf-8")
    assert "Error budget: 0.001" in claims
    rows = re.findall(r"<tr>\n((?:<td.*\n){5})</tr>", html(claims))
    assert len(rows) == sum(claim.kind != "control" for claim in quick.claims)
    assert re.search(r"stability\.mean` .* \| 1 \| refuted \|", claims)
    assert re.search(r"often vacuous.*`stability\.tail\.bkz` \d\d%", claims)
    assert re.search(r"over 10 \|.*`stability\.tail\.feldman_vondrak` \d\d", claims)
    figures = html((quick_folder / "report-figures.md").read_text("utf-8"))
    for table in quick.tables:
        assert escape(table.caption, quote=False) in figures.replace("&quot;", '"')


def test_the_account_follows_the_verdicts(quick):
    stated = sum(claim.kind in ("theorem", "lower_bound") for claim in quick.claims)
    weaker = pages_of(edited(quick, "stability.mean", trivial=True))[0]["report.md"]
    assert f"{stated - 1} of the {stated} theorems held" in weaker
    assert "Not established here: `stability.mean`." in weaker

    lost = edited(quick, "adaptive.lower_bound.natural", verdict="violated")
    report = pages_of(lost)[0]["report.md"]
    assert report.startswith("# gapcheck report\n\n## Unexpected")
    assert "and 1 was violated" in report
    assert "An attack asks" not in report


def test_a_shorter_report_removes_the_pages_of_a_longer_one(quick, quick_folder, tmp_path):
    for page in quick_folder.glob("*.md"):  # as through git, with no list of what was written
        shutil.copy(page, tmp_path)
    write_report(run_toys([claim(0.5)], [subject(uniform(), 500)]), tmp_path)
    assert [page.name for page in tmp_path.glob("*.md")] == ["report.md"]


def test_the_unexpected_comes_first_with_its_replay():
    control = claim(0.999, id="control.toy", kind="control", control_of="toy")
    report = render(run_toys([claim(0.5), control], [subject(uniform(), 500)], seed=7, trials=400))
    assert report.index("## Unexpected") < report.index("| Statement |")
    assert "**2 unexpected verdicts.**" in report
    assert "--seed 7 --trials 400 --only toy@uniform,delta=0.1 " in report
    assert "NOT REFUTED" in report


def test_vacuous_and_left_out_checks_are_not_passes():
    report = render(run_toys([claim(1.0)], [subject(uniform(), 500)]))
    assert "| 1 vacuous | – | not run |" in report
    report = render(run_toys([claim(0.9999)], [subject(uniform(), 10, delta=1e-3)]))
    assert "Nothing was decided" in report
    assert "| `toy` | 1 | too few trials |" in report


def test_text_stays_text():
    nasty = "a|b `c` <img src=x> [d](e) *f* $g$\n# h ```"
    a_claim = claim(0.5, id=nasty, statement=nasty, source=nasty, note=nasty)
    page = html(render(run_toys([a_claim], [subject(uniform(nasty), 500)])))
    assert not re.search("<img|<a |<em>|<h1>h", page)
    assert "<td>a|b `c` &lt;img src=x&gt; [d](e) *f* $g$ # h ```</td>" in page


def test_results_are_strict_json_and_load_whole(quick, quick_folder):
    stored = json.loads((quick_folder / "results.json").read_bytes(), parse_constant=pytest.fail)
    assert stored["format"] == 1
    assert all(check["id"] == f"{check['claim']}@{check['instance']}" for check in stored["checks"])
    assert Results.load(quick_folder) == quick


def contains(new, old):
    if isinstance(old, dict):
        return all(key in new and contains(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(contains, new, old))
    return new == old


def test_every_released_format_opens_whole(tmp_path):
    assert SAMPLES
    for sample in SAMPLES:
        report = write_report(Results.load(sample), tmp_path)
        assert re.search(r"\| `stability\.[\w.]+` \|", report.read_text("utf-8"))
        old, new = (json.loads(f.read_bytes()) for f in (sample, tmp_path / "results.json"))
        assert contains(new, old | {"format": new["format"]})


def test_the_reference_report_is_what_its_results_give():
    reference = Path(__file__).parents[2] / "reports" / "reference"
    results = Results.load(reference)
    assert (results.profile, results.only, results.unexpected) == ("standard", [], [])
    stored = {page.name: page.read_text("utf-8") for page in reference.glob("*.md")}
    assert pages_of(results)[0] == stored
    assert len(stored["report.md"].split()) <= 3000


@pytest.mark.parametrize(
    "plot",
    [
        verification.plot_tail,
        verification.plot_barrier,
        verification.plot_sandwich,
        verification.plot_gap_against_n,
        verification.plot_second_moment_against_n,
    ],
)
def test_figures_draw_on_the_given_axes(quick, plot):
    ax = Figure().subplots()
    assert plot(quick, panel=1, ax=ax) is ax
    shaded_bands = 1 if ax.patches else 0
    assert len(ax.lines) == len(ax.get_legend().get_texts()) - shaded_bands >= 4
    with pytest.raises(ValueError, match="panel is 9"):
        plot(quick, panel=9, ax=ax)


def test_a_figure_that_a_run_lacks_is_said_to_be_missing():
    with pytest.raises(ValueError, match="have no figure 'sweep'"):
        verification.plot_sweep(run_toys([claim(0.5)], [subject(uniform(), 500)]))


def test_the_opening_figure_draws_no_quantile_from_too_few_trials(quick):
    few = [c.model_copy(update={"trials": 5}) if c.trials else c for c in quick.checks]
    assert "survey" in opening_figure(quick).panels[-1].title
    panels = opening_figure(quick.model_copy(update={"checks": few})).panels
    assert not any("survey" in panel.title for panel in panels)


def test_the_figures_hold_the_checks_numbers(quick):
    panel = next(figure for figure in quick.figures if figure.name == "gap_against_n").panels[1]
    curves = {series.label: dict(series.points) for series in panel.series}
    expected = bounds.tail(n=1e6, gamma=1e-3, delta=0.05, method="feldman_vondrak")
    assert curves["Feldman–Vondrák (6)"][1e6] == pytest.approx(expected, rel=1e-4)
    check = next(
        c
        for c in quick.checks
        if c.id.startswith("stability.tail.race@erm.squared.randhie,n=1e6")
        and c.params["gamma"] == pytest.approx(2e-3, rel=0.05)
    )
    assert curves["squared ERM on randhie"][1e6] == pytest.approx(check.estimate / 2, rel=1e-4)


def test_the_map_shows_the_papers_bound_winning_only_at_small_delta():
    def winners(delta):
        ax = verification.plot_best_bound(delta=delta, paper_only=True, ax=Figure().subplots())
        return {text.get_text() for text in ax.get_legend().get_texts()}

    assert winners(1e-6) - winners(0.05) == {"Feldman–Vondrák (6)"}


def test_the_report_says_what_each_control_changed(quick):
    page = html(render(quick)).partition("False statements")[2]
    for control in (c for c in quick.claims if c.kind == "control"):
        assert f"<td>{escape(control.note, quote=False)}</td>" in page
