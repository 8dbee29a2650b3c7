"""One audit: the model's own fit, its guarantees, and the profile that refits it."""

import functools
import time
from dataclasses import dataclass, replace

import numpy as np

import bounds
from estimators import TrialError
from verification._audit import holdout, refits
from verification._audit.cautions import cautions
from verification._audit.data import Data
from verification._audit.losses import BoundedLoss
from verification._audit.models import Derivation, Fit, Model, Sample
from verification._audit.refits import OUT_OF_BAG, RESAMPLED, UNSEEN, Probe, Refits
from verification._execution.evidence import Evidence
from verification._failures import RunError
from verification._guarantee import best_tail_bounds
from verification._harness.claims import Profile, Subject, under
from verification._instances.simple import Repeated
from verification._own.declared import DECLARED, search_id, search_subject
from verification._results import FigureRecord, Parameters
from verification._results.audit import AuditGuarantee, AuditRecord, ColumnUse, HeldOut
from verification._text import counted, instance_name, number
from verification._topics.stability.claims import TOPIC, stable_roles, tail_claim

# Every learner that gets a γ ignores the order of its sample. A scikit-learn solver may not, but
# its γ is the exact minimiser's, and the solver's distance from that is added to the bound.
_TAIL_BOUNDS = best_tail_bounds(symmetric=True)


@dataclass(frozen=True)
class Provenance:
    source: str
    dropped_rows: tuple[int, ...]
    ignored: tuple[str, ...]


def own_sample(data: Data, model: Model, seed: int) -> Sample:
    """Split the training rows. Their number and the seed alone decide which are set aside."""
    order = np.random.default_rng([seed, 3]).permutation(data.training)
    aside, fitted = np.split(order, [model.set_aside])
    return Sample(np.bincount(fitted, minlength=data.rows).astype(np.float64), np.sort(aside))


class Study:
    def __init__(
        self,
        data: Data,
        model: Model,
        sample: Sample,
        loss: BoundedLoss,
        n: int,
        delta: float,
        trials: int,
        seed: int,
    ) -> None:
        self.data, self.model, self.sample, self.loss = data, model, sample, loss
        self.n, self.delta, self.trials, self.seed = n, delta, trials, seed
        self.refits, rng = Refits(model, loss, sample.aside, n), np.random.default_rng([seed, 1])

        # The guarantees are about a fit to n rows: the model itself, if that is its size.
        self.is_about_model = n == sample.counts.sum()
        self.fit = self.fit_at_n = self._fit(sample, rng)
        self.sample_at_n = sample
        if not self.is_about_model:
            self.sample_at_n = self.refits.resample(rng)
            self.fit_at_n = self._fit(self.sample_at_n, rng)
        self.losses_at_n = self.refits.losses(self.fit_at_n)
        self.losses = self.refits.losses(self.fit)
        self.error_rate = self._error_rate()
        self.obstacles, self.allowance = self._obstacles(), 0.0
        self.derivation = None if self.obstacles else self._derive()

    def _fit(self, sample: Sample, rng: np.random.Generator) -> Fit:
        started = time.perf_counter()
        try:
            fit = self.model.fit(sample, rng)
        except TrialError as error:
            raise RunError(error.cause) from error
        self.fit_seconds = time.perf_counter() - started
        return fit

    def _error_rate(self) -> HeldOut | None:
        """Return a classifier's held-out error rate, if the loss is another."""
        y = self.model.y
        if y.dtype.kind == "f" or self.loss.name == "zero_one":
            return None
        mistakes = BoundedLoss.named("zero_one", None, y)
        wrong = mistakes.of(self.fit.outputs("label"), y)[self.data.held_out]
        return holdout.held_out(wrong, mistakes, self.delta)

    def _obstacles(self) -> list[str]:
        own, of_loss = self.model.own_loss, []
        if self.loss.name == "zero_one":
            of_loss.append("the 0-1 loss is not Lipschitz: a small change can flip a prediction")
        elif own and self.loss.name != own:
            of_loss.append(f"γ is derived for the loss that the learner minimises, which is {own}")
        return self.model.obstacles(on_unseen_rows=self.is_about_model and not of_loss) + of_loss

    def _derive(self) -> Derivation | None:
        derivation = self.model.derive(self.n, self.sample.aside, self.loss)
        derivation = replace(derivation, loss_range=min(derivation.loss_range, self.loss.cap))
        try:
            self.allowance = 2 * self.fit_at_n.solver_error()
        except TrialError:
            self.obstacles.append("the fit's distance from the minimiser could not be certified")
            return None
        if self._bound(derivation, "best") < min(self.allowance, derivation.loss_range):
            self.obstacles.append(
                f"the solver's error could add {number(self.allowance)}, which is more than the "
                "bound (lower tol, or raise max_iter)"
            )
            return None
        return derivation

    def _bound(self, known: Derivation, method: str) -> float:
        given = {"gamma": known.gamma, "loss_range": known.loss_range, "delta": self.delta}
        return float(bounds.tail(n=self.n, method=method, symmetric=True, **given))  # type: ignore[arg-type]

    @functools.cached_property
    def probe(self) -> Probe:
        neighbours, rng = (
            int(np.clip(self.trials // 4, 4, 32)),
            np.random.default_rng([self.seed, 2]),
        )
        try:
            return self.refits.probe(self.losses_at_n, neighbours, bool(self.derivation), rng)
        except Exception as error:
            raise RunError(f"a fit to a neighbouring sample failed: {error}") from error

    def profile(self, provenance: Provenance) -> Profile:
        known, unmet = self.derivation, "; ".join(self.obstacles)
        width = known.loss_range if known else self.loss.cap
        params: Parameters = {"n": self.n, "loss": self.loss.name, "loss_range": width}
        params |= {"gamma": known.gamma} if known else {}
        name = instance_name("audit", {"n": self.n})
        search = search_subject(name, params, lambda: self.probe.least_gamma)
        columns = self.refits.columns(width if known else None)
        trial = functools.partial(self.refits.trial, columns)
        chunk_size = max(1, self.model.usual_trials(self.n) // 20)
        runs = "" if self.fit.estimator is None else "your learner"
        gaps = Repeated(name, params, columns, trial, chunk_size, runs=runs)
        # A built-in learner's first fit also sets its solver up, so its time says little.
        by_size = 4e-3 + 1.2e-7 * self.data.features.size
        seconds = by_size if self.fit.estimator is None else 2.5 * self.fit_seconds
        premise = (search_id(name),)
        sampled = Subject(
            gaps,
            self.trials,
            stable_roles(symmetric=True),
            {"delta": (self.delta,)},
            premise,
            unmet,
            seconds,
        )
        return Profile(
            name="audit",
            claims=under(
                TOPIC,
                replace(DECLARED, source="derived by the audit"),
                *map(tail_claim, _TAIL_BOUNDS),
            ),
            subjects=(replace(search, unmet=unmet), sampled),
            shown=(sampled,),
            topics=(TOPIC,),
            leaves_out=False,
            exhibits={
                TOPIC.name: (
                    functools.partial(self._figure, gaps),
                    functools.partial(self._record, gaps, provenance),
                )
            },
        )

    def _figure(self, gaps: Repeated, evidence: Evidence) -> FigureRecord:
        return refits.figure(evidence.values(gaps), self.n, self.loss, TOPIC.name)

    def _record(self, gaps: Repeated, provenance: Provenance, evidence: Evidence) -> AuditRecord:
        data, y, known, losses = self.data, self.model.y, self.derivation, self.losses
        drawn, shares = evidence.values(gaps), self.sample_at_n.counts / self.n
        found = {name: refits.summary(values) for name, values in drawn.items()}
        alike = drawn.get(UNSEEN) if self.is_about_model else None
        headline = found.get(UNSEEN) or found.get(OUT_OF_BAG)
        main = holdout.held_out(losses[data.held_out], self.loss, self.delta)
        training, constant = float(self.losses_at_n @ shares), self.loss.of_best_constant(y, shares)
        obstacles = self.obstacles
        if known and self.probe.least_gamma > known.gamma:
            obstacles = [f"the measured change refutes γ = {number(known.gamma)}"]
            known = None
        warning = f" The learner warned: {self.fit.warning}." if self.fit.warning else ""
        return AuditRecord(
            sentence=holdout.sentence(self.loss, main, len(data.training)),
            cautions=[
                *self.model.cautions,
                *cautions(data, self.loss, losses, self.sample.counts > 0, alike),
            ],
            learner=self.model.description,
            loss=str(self.loss),
            source=provenance.source,
            rows=data.rows,
            training_rows=len(data.training),
            set_aside=self.sample.aside.tolist(),
            dropped_rows=list(provenance.dropped_rows),
            columns=self._columns(provenance),
            preparation=self.model.preparation + warning,
            held_out=main,
            error_rate=self.error_rate,
            n=self.n,
            gap=headline.mean if headline else None,
            unseen=found.get(UNSEEN),
            out_of_bag=found.get(OUT_OF_BAG),
            resampled=found[RESAMPLED],
            measured_stability=self.probe.largest,
            mean_change=self.probe.mean,
            neighbours=self.probe.neighbours,
            gamma=known.gamma if known else None,
            derivation=known.text if known else "",
            inapplicable=obstacles,
            delta=self.delta,
            training_loss=training,
            constant_loss=constant,
            solver_allowance=self.allowance,
            guarantees=self._guarantees(known, training, constant) if known else [],
        )

    def _guarantees(
        self, known: Derivation, training: float, constant: float
    ) -> list[AuditGuarantee]:
        def one(record: bounds.Bound) -> AuditGuarantee:
            method = record.name
            gap = self._bound(known, method)
            upper = training + gap + self.allowance
            status = "informative" if upper < constant else "uninformative"
            status = "vacuous" if gap >= known.loss_range else status
            return AuditGuarantee(method=method, gap=gap, upper=upper, status=status)  # type: ignore[arg-type]

        return sorted(map(one, _TAIL_BOUNDS), key=lambda guarantee: guarantee.gap)

    def _columns(self, provenance: Provenance) -> list[ColumnUse]:
        y = self.model.y
        target = "a number" if y.dtype.kind == "f" else counted(int(y.max()) + 1, "label")
        uses = [(self.data.target_name, f"target: {target}")]
        for name, column in self.data.features.items():
            text = column.dtype.kind != "f"
            uses.append((name, f"text: {counted(column.nunique(), 'value')}" if text else "number"))
        uses += [(name, "left out") for name in provenance.ignored]
        return [ColumnUse(name=name, use=use) for name, use in uses]
