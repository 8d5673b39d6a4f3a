"""How well `check` tells supported sentences from others, and the fit of its weights.

python benchmarks/support.py [ENTAILMENT MODEL | none]

The weights and the threshold are fitted in five folds, by document. People's own summaries count as supported.
"""

import sys
import time

import numpy as np
from corpus import machine, row, rows
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from peeksum.models.auxiliary import AuxiliaryModel
from peeksum.models.profiles import ENTAILMENT
from peeksum.reading import from_text
from peeksum.summarize.checker import Checker, plain_fault
from peeksum.summarize.checks import meaning

OWN = ("plos", "crs", "qmsum")
OWN_WEIGHT = 0.03  # of such a sentence in the fit: more costs accuracy on the judged ones
LOST = 8.5  # per cent of the supported sentences, at the threshold


def measure(model: AuxiliaryModel | None) -> list[tuple]:
    """For each sentence: its set, document, label, features, and whether a rule refuses it."""
    work = [(one["id"][:4].replace("cnnd", "cnndm"), one) for one in rows("claims")]
    work += [(name, one) for name in OWN for one in rows(name)]
    encoder, measured, began = model.load() if model else None, [], time.perf_counter()
    for name, one in work:
        checker = Checker([from_text(one["document"])], model)
        own = checker.sentences_of(from_text(one["summary"]))[:6] if name in OWN else []
        judged = one.get("claims") or [{"text": text, "supported": True} for text in own]
        claims = checker.claims([claim["text"] for claim in judged])
        for label, claim, features in zip(judged, claims, meaning.features(claims, encoder), strict=True):
            measured.append((name, one["id"], label["supported"], features, bool(plain_fault(claim))))
    print(f"{machine()}: {(time.perf_counter() - began) / len(measured):.3f} s a sentence")
    return measured


def main(setting: str = "auto") -> None:
    model = None if setting == "none" else AuxiliaryModel(ENTAILMENT, setting)
    names, documents, good, features, refused = map(np.array, zip(*measure(model), strict=True))
    judged = ~np.isin(names, OWN)

    def fit(part: np.ndarray) -> np.ndarray:
        """Weights under which 0 is the threshold."""
        regression = LogisticRegression(C=10, max_iter=1000)
        regression.fit(features[part, 1:], good[part], np.where(judged[part], 1, OWN_WEIGHT))
        odds = np.where(refused, -np.inf, features[:, 1:] @ regression.coef_[0])
        return np.append(-np.percentile(odds[part][(judged & good)[part]], LOST, method="lower"), regression.coef_[0])

    support = np.zeros(len(good))
    for training, held in GroupKFold(5).split(features, good, documents):
        support[held] = 1 / (1 + np.exp(-features[held] @ fit(training)))
    support[refused] *= meaning.SUPPORTED
    failed = support < meaning.SUPPORTED
    row("Sentences", "Unsupported caught", "Supported lost", "AUC")
    for title, part in [("All judged", judged), *((name, names == name) for name in ("xsum", "cnndm", *OWN))]:
        caught, lost = (
            f"{failed[one].sum()} of {one.sum()}" if one.any() else "" for one in (part & ~good, part & good)
        )
        row(title, caught, lost, f"{roc_auc_score(good[part], support[part]):.3f}" if caught else "")
    print("Weights, fitted on all:", tuple(fit(np.arange(len(good))).round(2).tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
