# Summarize every chunk, then the summaries, until what is left fits the budget.
format: 1
extends: select
passages: {method: split, recursive: true}
merge: {fill: false}
