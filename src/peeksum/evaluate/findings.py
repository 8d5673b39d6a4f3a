"""What an evaluation returns."""

from dataclasses import dataclass
from typing import Any

from peeksum.evaluate.data import Sample
from peeksum.evaluate.dataset import Dataset
from peeksum.evaluate.experiment import Experiment
from peeksum.evaluate.journal import Record
from peeksum.evaluate.recommendation import Recommendation
from peeksum.evaluate.results import Comparison, Row


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Everything that the output folder holds."""

    experiment: Experiment
    samples: list[tuple[Dataset, Sample]]
    machine: dict[str, Any]
    comparisons: list[Comparison]  # one for each data set
    overall: Comparison  # every document together; with one data set, that set's own
    recommendations: dict[str, Recommendation]  # by the `dataset` of each of the above
    warnings: list[str]
    resumed: int  # summaries that an earlier run had made

    @property
    def results(self) -> list[Row]:
        """The rows of results.csv."""
        return [row for comparison in self.comparisons for row in comparison.rows]

    @property
    def predictions(self) -> list[Record]:
        """The lines of predictions.jsonl."""
        return [record for comparison in self.comparisons for own in comparison.records.values() for record in own]

    @property
    def failures(self) -> list[Record]:
        """The predictions that have an `error` instead of a summary."""
        return [record for record in self.predictions if "error" in record]

    @property
    def recommendation(self) -> Recommendation:
        """The choice for all the documents together."""
        return self.recommendations[self.overall.dataset]
