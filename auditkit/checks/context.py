"""What a check is given."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from auditkit.data.dataset import Dataset
from auditkit.data.plan import Plan
from auditkit.engine.core import Engine
from auditkit.models.recipe import Recipe
from auditkit.results.records import Outcome
from auditkit.selection.ablation import Ablation
from auditkit.selection.budget import curve_folds
from auditkit.selection.choice import Selection, try_out
from auditkit.selection.duel import Duel
from auditkit.selection.evaluation import Evaluation, Judged
from auditkit.selection.threshold import choose
from auditkit.stats.estimates import Difference, Estimate, GoalStatus
from auditkit.stats.metrics import AUC, Scored
from auditkit.stats.scores import Score, compare
from auditkit.study.effort import EFFORTS, Effort


@dataclass(frozen=True, eq=False)
class Context:
    dataset: Dataset
    selection: Selection
    engine: Engine
    evaluating: Future[Evaluation]
    earlier: Mapping[str, Future[Outcome]] = field(default_factory=dict)
    ablation: Ablation | None = None
    """None in a context that is itself without the suspects."""
    as_it_came: Recipe | None = None
    """The user's fitted model, where there is one that can take this table."""
    duel: Callable[[Evaluation], Duel | None] | None = None
    """Scores the champion on the headline's rows, where the study names one."""

    def outcome_of(self, name: str) -> Outcome | None:
        """What a check that is listed before this one found; None if this audit does not run it."""
        return self.earlier[name].result() if name in self.earlier else None

    def without(self, suspects: tuple[str, ...]) -> "Context":
        """The audit with the model refitted without the leakage check's suspects, on the headline's rows."""
        if self.ablation is None:
            raise RuntimeError("The suspects are already left out of this context.")
        columns = tuple(name for name in self.dataset.features if name not in suspects)
        ablated = self.ablation.on(columns)
        evaluated = Future[Evaluation]()
        evaluated.set_result(ablated.evaluation)
        return Context(replace(self.dataset, features=columns), ablated.selection, self.engine, evaluated)

    @property
    def rows(self) -> pd.DataFrame:
        """The training rows as they were read, with the target."""
        return pd.DataFrame({name: column.values for name, column in self.dataset.table.columns.items()})

    @property
    def judged(self) -> Judged:
        """The predictions behind the headline."""
        return self.evaluation.judged

    @property
    def evaluation(self) -> Evaluation:
        """Checks start while the final model is being fitted, and wait only when they need its score."""
        return self.evaluating.result()

    @property
    def effort(self) -> Effort:
        return EFFORTS[self.dataset.study.effort]

    @property
    def seed(self) -> int:
        return self.dataset.study.seed

    @property
    def refittable(self) -> bool:
        return not self.dataset.study.scores

    @property
    def out_of_fold(self) -> Score:
        """The audited model on folds that are large enough to score one by one."""
        plan = self.dataset.plan
        return self.audited_over(plan.quick) if plan.pooled else self.selection.audited.score

    @property
    def deciding(self) -> Scored:
        """The scores on which a decision line is chosen: a fitted model's own, or else those out of fold."""
        return self.evaluation.own_scores or Scored.join(self.out_of_fold.parts)

    @property
    def decides_on_judged_rows(self) -> bool:
        """Whether a line is chosen on the rows that judge it. Each row then needs a line that was chosen without it."""
        holdout = self.evaluation.holdout
        return holdout is None or holdout.parts[0] is self.evaluation.own_scores

    @property
    def threshold(self) -> float | None:
        """The decision line: the one in use, or else the one that the study's rule chooses. None unless binary."""
        rule = self.dataset.study.threshold
        if self.dataset.table.task.name != "binary":
            return None
        return choose(self.deciding, rule)[0] if rule.current is None else rule.current

    @property
    def curve_plan(self) -> Plan:
        """The folds behind a curve of refits: all the working folds, unless the model is costly and fewer suffice."""
        audited = self.selection.audited
        return Plan(curve_folds(self.dataset, audited.recipe, audited.columns), ())

    @property
    def fewer_folds(self) -> int | None:
        """How many folds a curve uses, where that is not all."""
        count = len(self.curve_plan.folds)
        return count if count < len(self.dataset.plan.working) else None

    def ranking_skill(self, score: Score, optimism: float) -> Difference:
        """The lead over chance in AUC. Unlike a metric of labels, guessing cannot raise it."""
        ranked = score.under(AUC)
        flat = tuple(replace(part, score=np.zeros_like(part.score)) for part in ranked.parts)
        return compare(ranked, Score(AUC, flat, ranked.design), optimism if score.metric is AUC else 0.0)

    @property
    def beats_chance(self) -> bool:
        """Whether the audited recipe has learned anything, on the training rows alone."""
        selection = self.selection
        if self.dataset.table.task.classifies:
            return self.ranking_skill(self.out_of_fold, selection.optimism).verdict == "better"
        return compare(selection.audited.score, selection.constant.score, selection.optimism).verdict == "better"

    def audited_on(self, columns: tuple[str, ...]) -> Score:
        """The audited recipe on other columns, over the same folds."""
        return try_out(self.dataset, self.engine, self.selection.audited.recipe, columns).score

    def audited_over(self, plan: Plan) -> Score:
        audited = self.selection.audited
        return self.engine.score(audited.recipe, self.dataset.table, audited.columns, plan, self.dataset.metric)

    def estimate(self, score: Score) -> Estimate:
        """A score of the audited recipe, lowered for its having been tuned on these rows."""
        return score.estimate(self.selection.audited.optimism)

    def against_goal(self, score: Estimate) -> GoalStatus | None:
        goal = self.dataset.study.goal
        return None if goal is None else score.against(goal)
