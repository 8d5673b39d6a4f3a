# Summarize every chunk, and merge to the word budget.
format: 1
extends: select
passages: {method: split}
