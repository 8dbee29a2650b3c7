"""The report's tables about adaptive queries."""

from collections.abc import Sequence

import numpy as np

from verification._execution.evidence import Evidence
from verification._instances.simple import Repeated
from verification._results import TableRecord
from verification._text import number
from verification._topics.adaptive.claims import TOPIC


def _words(label: str) -> str:
    for name in ("algorithm", "gaussian", "thresholdout", "ladder"):
        label = label.replace(name, name.capitalize())
    return label.replace("2", " 2").replace("_", " ")


def games_table(games: Sequence[Repeated], evidence: Evidence) -> TableRecord | None:
    rows = []
    for game in filter(evidence.__contains__, games):
        p, values = game.params, evidence.values(game)
        won, wrong = (int(values[name].sum()) for name in ("won", "wrong_answer"))
        counts = (wrong, won - wrong, len(values["won"]) - won)
        rows.append(
            [
                _words(p["analyst"]),
                _words(p["mechanism"]),
                f"{p['n']:,}",
                number(p["eps"]),
                f"{p['rounds']:,}",
                *(f"{count:,}" for count in counts),
                *(f"{np.median(values[name]):.3f}" for name in ("max_error", "overfit")),
            ]
        )
    if not rows:
        return None
    return TableRecord(
        title="How each game was lost",
        caption="Counts of games, then medians. A game is lost by a wrong answer if some answer "
        "is off by more than ε or is withheld, and by overfitting if every answer is accurate "
        "and the last query still overfits by more than ε. The error is over the answers that "
        "were given. The domain average and the hybrid are not natural. The hybrid answers with "
        "the domain average when that is within ε/4 of the sample mean, and with the sample mean "
        "otherwise.",
        header=[
            *("Analyst", "Mechanism", "n", "ε", "k"),
            *("Wrong answer", "Overfitting", "Not lost", "Error", "Overfit"),
        ],
        rows=rows,
        topic=TOPIC.name,
    )


def published_table(games: Sequence[Repeated], evidence: Evidence) -> TableRecord | None:
    rows = []
    for game in filter(evidence.__contains__, games):
        p, reported = game.params, evidence.values(game)["reported"]
        selection = "features" in p
        rows.append(
            [
                "Dwork et al.: accuracy"
                if selection
                else f"Blum and Hardt: loss, k = {p['k'] - 1}",
                _words(p["mechanism"]),
                number(p["published"]),
                f"{reported.mean():.3f} ± {reported.std():.3f}",
                f"{len(reported):,}",
            ]
        )
    if not rows:
        return None
    return TableRecord(
        title="The published experiments",
        caption="The score that the mechanism reports, as mean ± standard deviation over runs. "
        "The labels are pure noise, so on fresh data every score is exactly 0.5. Dwork et al. "
        "select from 10,000 features with 10,000 holdout points, and give ± 0.004 for the plain "
        "holdout. For Thresholdout they give no figure, only the true 0.5 and an error of up to "
        "0.04; the small excess here is a real leak, derived in docs/derivations.md. Blum and "
        "Hardt vote the lucky ones of k random submissions on 4,000 points; their values are "
        "read off a plot.",
        header=["Experiment", "Mechanism", "Published", "Measured", "Runs"],
        rows=rows,
        topic=TOPIC.name,
    )
