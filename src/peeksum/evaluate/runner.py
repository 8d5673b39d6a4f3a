"""Running trials: load, warm up, then time them one at a time."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta

from peeksum.errors import ConfigError, PeeksumError, first_line
from peeksum.evaluate.coldstart import measure_cold_start
from peeksum.evaluate.experiment import plain
from peeksum.evaluate.journal import Journal, Record
from peeksum.evaluate.scoring import scored
from peeksum.evaluate.trials import Trial
from peeksum.models.auxiliary import AuxiliaryModel
from peeksum.models.profiles import ENTAILMENT
from peeksum.results.summary import Failure, Summary
from peeksum.storage import digest
from peeksum.summarize.pipeline import Pipeline

Progress = Callable[[str], None]

# Several times longer than its summary, so that the model has to run, and short enough to cost little.
_WARM_UP_CHARACTERS = 2_000
_WARM_UP_WORDS = 50


def run_trials(
    trials: Sequence[Trial], journal: Journal, progress: Progress, entailment: str
) -> tuple[list[Record], int]:
    """A record for each trial, and how many were in the journal already. One that failed before is tried again."""
    found = [journal.get(trial.key) for trial in trials]
    pending = [index for index, record in enumerate(found) if record is None or "error" in record]
    if kept := len(trials) - len(pending):
        progress(f"Resuming: {kept} of {len(trials)} summaries are already done")
    pipelines = _warm_pipelines([trials[index] for index in pending], progress)
    models = (trial.config.model.name for trial in trials if trial.config.passages.method != "none")
    judge = None if entailment == "none" else AuxiliaryModel(ENTAILMENT, entailment, beside=next(models, ""))
    clock = _Clock([trials[index] for index in pending])
    for number, index in enumerate(pending, kept + 1):
        trial, started = trials[index], time.perf_counter()
        outcome = _attempt(pipelines[trial.strategy, trial.setup], trial)
        seconds = time.perf_counter() - started + trial.item.document.seconds
        record = scored(outcome, trial.item, trial.config.constraints.ban, judge)
        record |= {"dataset": trial.dataset, "strategy": trial.strategy, "seen_in_fitting": trial.seen}
        # The caller waits for more than the sum of the stages.
        stages = record.get("seconds", {})
        other = max(0.0, seconds - stages.pop("total", 0.0))
        record["seconds"] = stages | {"other": round(other, 5), "total": round(seconds, 5)}
        journal.add(trial.key, record)
        found[index] = record
        clock.note(trial, time.perf_counter() - started)
        result = f"failed: {outcome.error}" if isinstance(outcome, Failure) else f"{seconds:.2f} s"
        progress(f"[{number}/{len(trials)}, {clock}] {trial.dataset} {outcome.id} {trial.strategy}: {result}")
    return [record for record in found if record], kept


def cold_starts(trials: Sequence[Trial], journal: Journal, progress: Progress) -> dict[str, Record]:
    """Each strategy's cold start, on the document of median length. Models have been converted by now."""
    by_strategy = defaultdict(list)
    for trial in trials:
        by_strategy[trial.strategy].append(trial)
    measured = {}
    for name, own in by_strategy.items():
        trial = sorted(own, key=_size)[len(own) // 2]
        key = digest("cold start", trial.key)
        record = journal.get(key)
        if callable(trial.config.select.method):
            record = {"error": "A function cannot be passed to another process."}
        elif record is None or "error" in record:
            progress(f"Timing a cold start of {name}")
            record = measure_cold_start(plain(trial.config), trial.item.document, trial.words)
            journal.add(key, record)
        measured[name] = record
    return measured


def _warm_pipelines(trials: Sequence[Trial], progress: Progress) -> dict[tuple[str, str], Pipeline]:
    pipelines: dict[tuple[str, str], Pipeline] = {}
    for trial in trials:
        if (trial.strategy, trial.setup) in pipelines:
            continue
        if all(strategy != trial.strategy for strategy, _ in pipelines):
            progress(f"Loading and warming up {trial.strategy}")
        try:
            pipeline = pipelines[trial.strategy, trial.setup] = Pipeline(trial.config)
            pipeline.load()
            _warm_up(pipeline, trial)
        except ConfigError as error:
            raise ConfigError(f"strategy {trial.strategy}: {error}") from error
    return pipelines


def _warm_up(pipeline: Pipeline, trial: Trial) -> None:
    try:
        pipeline(trial.item.document.text[:_WARM_UP_CHARACTERS], words=_WARM_UP_WORDS)
    except ConfigError:
        raise
    except Exception:  # if the document is at fault, the timed run will count it
        return


def _attempt(pipeline: Pipeline, trial: Trial) -> Summary | Failure:
    document = trial.item.document
    try:
        return pipeline(document, words=trial.words)
    except PeeksumError as error:
        return Failure(document.id, str(error))
    except Exception as error:  # one document must not end an hour's run
        return Failure(document.id, f"{type(error).__name__}: {first_line(error)}")


def _size(trial: Trial) -> int:
    return len(trial.item.document.text)


class _Clock:
    """Time remaining, from each strategy's own pace: they differ a thousandfold."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self._left = Counter(trial.strategy for trial in trials)
        self._done: Counter[str] = Counter()
        self._spent: dict[str, float] = defaultdict(float)

    def note(self, trial: Trial, seconds: float) -> None:
        self._left[trial.strategy] -= 1
        self._done[trial.strategy] += 1
        self._spent[trial.strategy] += seconds

    def __str__(self) -> str:
        if len(self._done) < len(self._left):
            return "time left unknown"
        seconds = sum(left * self._spent[name] / self._done[name] for name, left in self._left.items())
        return f"about {timedelta(seconds=round(seconds))} left"
