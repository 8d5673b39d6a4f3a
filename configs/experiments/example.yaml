# Runs in a clone, with no model and no network:
#   peeksum evaluate configs/experiments/example.yaml -o results/example
format: 1
title: Extractive strategies on the model-written sample
datasets:
  - path: ../../datasets/sample.yaml
strategies:
  - lead
  - extract
  - {extends: extract, name: graph, select.method: lexrank, grid: {merge.method: [mmr, concatenate]}}
baseline: lead
latency_budget: 1
