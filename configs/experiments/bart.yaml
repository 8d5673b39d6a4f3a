# Every preset that BART can run, on five data sets in ../shared/data, beside the checkout:
#   peeksum evaluate configs/experiments/bart.yaml -o results/bart
# Raising a limit and running again keeps the summaries that are done.
format: 1
title: The presets compared on facebook/bart-large-cnn
datasets:
  - {path: ../../../shared/data/plos.jsonl, words: 230, limit: 8}
  - {path: ../../../shared/data/crs.jsonl, words: 550, limit: 2}
  - {path: ../../../shared/data/qmsum.jsonl, words: 110, limit: 8}
  - {path: ../../../shared/data/qmsum_query.jsonl, words: 70, limit: 2}
  - {path: ../../../shared/data/squality.jsonl, words: 450, limit: 8}
strategies: [lead, extract, truncate, select, split, recursive]
set: {model.name: facebook/bart-large-cnn}
baseline: truncate
folds: 5
cold_start: false
