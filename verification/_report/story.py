"""The short account of a run of many claims: one answer for each question that a reader has."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from verification._report import summary, tightness
from verification._report.attacks import attack_sentences, attacks_answer
from verification._report.errata import corrections, errata_answer
from verification._report.learners import learner_sentences, learners_answer
from verification._report.opening import opening_figure
from verification._report.summary import ClaimSummary
from verification._report.untested import untested_sentences
from verification._results import MEANT_TO_FAIL, FigureRecord, Results, TableRecord, outcome_of
from verification._text import counted, number


@dataclass(frozen=True)
class TopicCount:
    title: str
    stated: int
    derived: int
    earned: int
    controlled: int


@dataclass(frozen=True)
class Story:
    results: Results

    @cached_property
    def _rows(self) -> list[ClaimSummary]:
        return summary.summarize(self.results)

    @cached_property
    def _stated(self) -> list[ClaimSummary]:
        return [row for row in self._rows if row.is_theorem]

    @cached_property
    def figure(self) -> FigureRecord | None:
        return opening_figure(self.results)

    def has_figure(self, name: str) -> bool:
        return any(figure.name == name for figure in self.results.figures)

    def has_table(self, title: str) -> bool:
        return any(table.title == title for table in self.results.tables)

    @property
    def answers(self) -> list[tuple[str, str]]:
        pairs = [
            ("Are they true?", self._truth()),
            ("How tight are they?", tightness.tightness_answer(self._rows)),
            ("How close do real learners come?", learners_answer(self.results)),
            ("What do the attacks achieve?", attacks_answer(self.results)),
            ("What is wrong as printed?", errata_answer(self._rows)),
        ]
        return [(question, answer) for question, answer in pairs if answer]

    def _truth(self) -> str:
        total, held = len(self._stated), len(self._stated) - len(self.unearned)
        violated = sum(row.is_refuted for row in self._stated)
        derived = sum(row.is_derived for row in self._stated)
        found = f"{held} of the {counted(total, 'theorem')} held on the examples tried"
        if violated:
            found += f", and {violated} {'was' if violated == 1 else 'were'} violated."
        else:
            found += ", and none was violated."
        found += " That is evidence, not proof."
        if derived:
            found += f" No person has refereed the {derived} that gapcheck derived."
        return found

    @property
    def topics(self) -> list[TopicCount]:
        counts = []
        for section in summary.sections(self.results):
            if rows := [row for row in self._stated if row.claim.topic == section.topic.name]:
                counts.append(
                    TopicCount(
                        section.topic.title,
                        stated=len(rows),
                        derived=sum(row.is_derived for row in rows),
                        earned=sum(row.is_earned for row in rows),
                        controlled=sum(row.control == "refuted" for row in rows),
                    )
                )
        return counts

    @property
    def unearned(self) -> list[ClaimSummary]:
        return [row for row in self._stated if not row.is_earned]

    @property
    def counts(self) -> str:
        checks = self.results.checks
        false = [check for check in checks if check.kind in MEANT_TO_FAIL]
        outcomes = Counter(outcome_of(c) for c in checks if c.kind not in MEANT_TO_FAIL)
        return (
            "A check holds one statement against one example, by exact computation or by "
            f"simulation. {outcomes['holds']:,} checks held. Another {outcomes['trivial']:,} "
            "held and are not counted, because a formula that needs no stability already implies "
            "them. Of the "
            f"{counted(len(false), 'check')} of controls and of errors in the papers, "
            f"{sum(check.refuted for check in false):,} refuted them. The chance that luck in the "
            f"simulations gave any theorem a wrong verdict is at most "
            f"{number(self.results.budget)}."
        )

    @property
    def tightness(self) -> TableRecord | None:
        return tightness.tightness_table(self._rows)

    @property
    def learners(self) -> list[tuple[str, str]]:
        return list(learner_sentences(self.results))

    @property
    def attacks(self) -> list[str]:
        return list(attack_sentences(self.results))

    @property
    def corrections(self) -> list[tuple[str, str]]:
        return corrections(self._rows)

    @property
    def untested(self) -> list[str]:
        return list(untested_sentences(self.results, {row.claim.id for row in self._rows}))
