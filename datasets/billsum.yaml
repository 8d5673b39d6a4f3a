format: 1
hub: FiscalNote/billsum
split: test
columns: {document: text, summary: summary}
words: 180
about: Bills of the US Congress with their summaries (Kornilova and Eidelman, 2019).
licence: CC0 1.0.
checked: >-
  The columns and split are those of its card in the history of huggingface/datasets, where the licence is still
  "unknown". CC0 is as several other projects quote it from the hub's present card, which was not read. Not downloaded.
