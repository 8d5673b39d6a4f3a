format: 1
hub: EdinburghNLP/xsum
split: test
columns: {id: id, document: document, summary: summary}
words: 25
skip_invalid: true
about: BBC news articles with one-sentence summaries (Narayan, Cohen and Lapata, 2018).
licence: Unknown. The articles are the BBC's.
checked: >-
  The columns, split and licence field are those of its card in the history of huggingface/datasets. The hub name
  agrees with another project's notes. Not downloaded.
