"""From many documents to the few that are summarized together, and an account of all of them."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from peeksum.errors import InputError
from peeksum.language import Language
from peeksum.reading import Document, Unreadable
from peeksum.results.shown import as_shown
from peeksum.results.summary import Source, Summary
from peeksum.selection.choice import Budget
from peeksum.selection.prose import Sentence
from peeksum.summarize.call import Call
from peeksum.summarize.clock import Clock
from peeksum.summarize.combining import shortlist
from peeksum.summarize.combining.entries import Entry
from peeksum.summarize.combining.joined import Joined
from peeksum.summarize.plan import Score

Summarize = Callable[[Document, Language, list[Sentence], Budget, Score, Call, Clock], Summary]
_FEWEST = 12  # documents that are read closely, whatever the budget
_WORDS_EACH = 15  # a longer budget has room for more
_MOST_WORDS = 150_000  # read closely for a query, once there are three documents
_UNRELATED, _NO_ROOM = "it does not bear on the query", "other documents filled the budget"


def combine(given: Iterable[Entry | Unreadable], call: Call, score: Score, summarize: Summarize) -> Summary:
    began = time.perf_counter()
    items = list(given)
    if not (entries := [item for item in items if isinstance(item, Entry)]):
        cause = next((item.error for item in items if isinstance(item, Unreadable)), "Give at least one.")
        raise InputError(f"there is no readable document to combine. {cause}")
    if call.config.select.unanswered is None:
        select = call.config.select.model_copy(update={"unanswered": "empty"})
        call = replace(call, config=call.config.model_copy(update={"select": select}))
    budget = call.budget(lambda: sum(entry.sketch.words for entry in entries))
    chosen, sources = _choose(entries, call, max(_FEWEST, budget.words // _WORDS_EACH))
    documents = [entries[place].load() for place in chosen]
    clock = Clock(time.perf_counter() - began, call.config.deadline)
    with clock.stage("select"):
        languages = [entries[place].sketch.language for place in chosen]
        joined = Joined(documents, languages, call.query, score)
    language = max(languages, key=languages.count)
    summary = summarize(joined.document, language, joined.sentences, budget, joined.score, call, clock)
    owners = [joined.owner(sentence.start) for sentence in summary.sentences]
    for at, place in enumerate(chosen):
        unused = Source(entries[place].id, False, "unused", _NO_ROOM if summary.found else _UNRELATED)
        sources[place] = Source(entries[place].id, True, "used") if at in owners else unused
    listed = iter(sources)
    account = [
        next(listed) if isinstance(one, Entry) else Source(one.id, False, "unreadable", one.error) for one in items
    ]
    summary = replace(
        summary,
        sentences=list(map(joined.restored, summary.sentences)),
        passages=list(map(joined.restored_passage, summary.passages)),
        sources=account,
        warnings=[*_warnings(items, [documents[at] for at in dict.fromkeys(owners)]), *summary.warnings],
    )
    return as_shown(summary, [documents[at] for at in owners], call.query, call.bans.masked)


def _choose(entries: Sequence[Entry], call: Call, count: int) -> tuple[list[int], list[Source]]:
    """The documents to read, the best first, and why each of the others is not."""
    sketches = [entry.sketch for entry in entries]
    queries = [call.query] if call.query else [section.query or "" for section in call.config.sections]
    scores = shortlist.matches(sketches, queries)

    def merit(place: int) -> tuple[float, bool]:
        """Of two versions, the one that answers better; and then the one with pages to cite."""
        return 0 if scores is None else round(4 * scores[place]), sketches[place].has_pages

    original = shortlist.originals(sketches, sorted(range(len(entries)), key=merit, reverse=True))
    distinct = sorted(set(original))
    chosen = [] if scores is None else shortlist.bearing(scores, distinct, count)
    while len(chosen) > 3 and sum(sketches[place].words for place in chosen) > _MOST_WORDS:
        chosen.pop()
    if not chosen:  # a query that no document has a word of is still put to one, for the pipeline to refuse
        is_refused = scores is not None and call.config.select.unanswered == "empty"
        chosen = sorted(shortlist.spread(sketches, distinct, 1 if is_refused else count))
    sources = [
        Source(entry.id, False, "duplicate", f"it is a copy of {entries[original[place]].id}")
        if original[place] != place
        else Source(entry.id, False, "unused", _NO_ROOM if scores is None or scores[place] >= 0.5 else _UNRELATED)
        for place, entry in enumerate(entries)
    ]
    return chosen, sources


def _warnings(items: Sequence[Entry | Unreadable], used: Sequence[Document]) -> list[str]:
    named = [(item.id, item.error) for item in items if isinstance(item, Unreadable)]
    named += [(document.id, warning) for document in used for warning in document.warnings]
    return [text if text.startswith(f"{id}:") else f"{id}: {text}" for id, text in named]
