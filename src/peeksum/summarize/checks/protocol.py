"""What a check is: sentences with their evidence in, verdicts out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from peeksum.language import Language
from peeksum.language.words import WORD
from peeksum.models.cross_encoder import CrossEncoder
from peeksum.models.profiles import Profile
from peeksum.selection.prose import Sentence
from peeksum.summarize.checks.alignment import Alignment
from peeksum.summarize.checks.bans import Bans, fold
from peeksum.summarize.checks.evidence import SentenceIndex
from peeksum.summarize.checks.words import SourceWords


@dataclass(frozen=True)
class Context:
    """What holds for all the sentences written about one document."""

    document: str
    language: Language
    bans: Bans
    profile: Profile
    is_common: Callable[[str], bool]
    entailment: CrossEncoder | None = None

    @cached_property
    def document_words(self) -> frozenset[str]:
        return frozenset(WORD.findall(fold(self.document)))


@dataclass(frozen=True)
class Evidence:
    """The passage that a model read, and the source sentences in it."""

    text: str
    sentences: Sequence[Sentence]
    context: Context

    @cached_property
    def words(self) -> SourceWords:
        return SourceWords(self.text, self.context.language, self.context.is_common)

    @cached_property
    def index(self) -> SentenceIndex:
        return SentenceIndex(self.sentences, self.context.language)


@dataclass(frozen=True)
class Claim:
    """A sentence to check."""

    text: str  # as the summary would have it, without its speaker
    written: str  # as the model wrote it
    source: Sentence  # the one that it draws on most
    evidence: Evidence

    @cached_property
    def grounds(self) -> list[int]:
        """Which of the evidence's sentences it rests on, the closest first."""
        return self.evidence.index.find(self.text)

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.text, self.source.body, self.evidence.context.language)


@dataclass(frozen=True)
class Verdict:
    """A sentence passes unless there is a `reason` why not."""

    reason: str | None = None
    offences: tuple[str, ...] = ()  # banned or disguised stretches, folded, for the writer to avoid next time
    support: float | None = None  # from 0 to 1


Check = Callable[[Sequence[Claim], Context], list[Verdict]]


def one_by_one(fault: Callable[[Claim, Context], str | None]) -> Check:
    """A check from a function that says what is wrong with one sentence."""
    return lambda claims, context: [Verdict(fault(claim, context)) for claim in claims]
