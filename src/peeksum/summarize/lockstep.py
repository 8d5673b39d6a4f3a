"""Running several documents' work side by side, so that their requests share batches."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Generic, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")
Result = TypeVar("Result")

_MOST_OPEN = 64  # finished jobs wait their turn in memory


class _Job(Generic[Question, Answer, Result]):
    def __init__(self, work: Generator[list[Question], list[Answer], Result]) -> None:
        self._work = work
        self.questions: list[Question] = []
        self.result: Result
        self.advance(None)

    def advance(self, answers: list[Answer] | None) -> None:
        try:
            self.questions = next(self._work) if answers is None else self._work.send(answers)
        except StopIteration as done:
            self.questions, self.result = [], done.value


def in_lockstep(
    work: Iterable[Generator[list[Question], list[Answer], Result]],
    answer: Callable[[list[Question]], list[Answer]],
    batch: Callable[[], int],
) -> Iterator[Result]:
    """Each generator's result, in order. New ones are started only until a batch of questions is waiting."""
    unstarted = iter(work)
    jobs: deque[_Job[Question, Answer, Result]] = deque()
    while True:
        while jobs and not jobs[0].questions:
            yield jobs.popleft().result
        questions = [question for job in jobs for question in job.questions]
        has_room = not jobs or (len(questions) < batch() and len(jobs) < _MOST_OPEN)
        if has_room and (another := next(unstarted, None)):
            jobs.append(_Job(another))
        elif not jobs:
            return
        else:
            answers = iter(answer(questions))
            for job in jobs:
                if job.questions:
                    job.advance([next(answers) for _ in job.questions])
