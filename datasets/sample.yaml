format: 1
path: sample.jsonl
words: 65
about: >-
  Six short invented documents. They and their summaries are model-written, and serve to try the commands, not to
  rank strategies.
licence: MIT, like the rest of this project.
