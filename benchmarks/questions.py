"""How often a query gets its answer, and how often one without an answer is refused.

python benchmarks/questions.py answers en de es ru zh | reranked | meetings FOLDER-FOR-FOLDS | folder | speed
"""

import sys
from pathlib import Path
from statistics import fmean, median

from corpus import examples, fold_models, machine, row, rows

from peeksum import Pipeline
from peeksum.models.profiles import RERANKER
from peeksum.reading import from_text
from peeksum.selection.salience.model import fingerprint

STEP = 3  # every third question


def extracts(language: str) -> list[dict]:
    return [one for one in rows("answers") if one["language"] == language]


def asked(articles: list[dict]) -> list[tuple[str, dict]]:
    return [(article["id"], question) for article in articles for question in article["questions"]][::STEP]


def answers(*languages: str, reranker: str = "none") -> None:
    """All extracts joined; and then half of them, with the questions about the other half."""
    pipeline = Pipeline.from_config("extract", {"select.reranker": reranker})
    row("Language", "Questions", "Answer held, %", "Refused though answerable, %", "Absent refused, %")
    for language in languages:
        articles = extracts(language)
        whole, *halves = (
            from_text("\n\n".join(one["document"] for one in part))
            for part in (articles, articles[::2], articles[1::2])
        )
        results = [(pipeline(whole, 60, one["query"]), one["answer"]) for _, one in asked(articles)]
        absent = [pipeline(halves[at], 60, one["query"]) for at in (0, 1) for _, one in asked(articles[1 - at :: 2])]
        held = fmean(answer.lower() in summary.text.lower() for summary, answer in results)
        refused = (fmean(not one.found for one in part) for part in ([summary for summary, _ in results], absent))
        row(language, len(results), 100 * held, *(100 * share for share in refused))


def meetings(folder: str) -> None:
    models, documents = fold_models(Path(folder)), {one["id"]: from_text(one["document"]) for one in rows("qmsum")}
    pipelines = {path: Pipeline.from_config("extract", {"select.salience": path}) for path in set(models.values())}
    shares, refused = [], []
    for question in rows("questions"):
        document = documents[question["meeting"]]
        summary = pipelines[models[fingerprint(document.text)]](document, 480, question["query"])
        inside = [one for one in summary.sentences if any(a <= one.start < b for a, b in question["spans"])]
        shares.append(sum(len(one.text.split()) for one in inside) / len(summary.text.split()))
        refused.append(not summary.found)
    print(f"{fmean(shares):.1%} of the words are inside the marked spans; {fmean(refused):.1%} refused")


def folder() -> None:
    articles, pipeline = extracts("en"), Pipeline.from_config("extract")
    documents = [from_text(one["document"], one["id"]) for one in articles]
    results = [(pipeline.combine(documents, 60, one["query"]), id, one["answer"]) for id, one in asked(articles)]
    cited = fmean(
        any(answer.lower() in one.text.lower() and one.document == id for one in summary.sentences)
        for summary, id, answer in results
    )
    print(f"{cited:.1%} hold the answer and cite its file; {fmean(not one[0].found for one in results):.1%} refused")


def speed() -> None:
    text = " ".join("\n".join(one.document.text for one in examples("crs")).split(" ")[:10_000])
    print(machine())
    for reranker in ("none", RERANKER.default):
        pipeline = Pipeline.from_config("extract", {"select.reranker": reranker})
        runs = [pipeline(text, 60, "What options does Congress have on funding?").seconds for _ in range(7)]
        print(f"Reranker {reranker}: {median(run['select'] + run['merge'] for run in runs):.3f} s for 10,000 words")


if __name__ == "__main__":
    commands = {"answers": answers, "reranked": lambda: answers("en", reranker=RERANKER.default)}
    (commands | {"meetings": meetings, "folder": folder, "speed": speed})[sys.argv[1]](*sys.argv[2:])
