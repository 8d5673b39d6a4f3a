format: 1
hub: ccdv/arxiv-summarization
subset: document
split: test
columns: {document: article, summary: abstract}
words: 170
skip_invalid: true
about: Papers from arXiv with their abstracts, lower-cased and tokenized (Cohan et al., 2018).
licence: Unknown. Each article keeps its own terms.
checked: >-
  The columns, split and licence field are those of the card of the original, scientific_papers, in the history of
  huggingface/datasets. The hub name and subset of this copy agree with public projects that load it; its own card
  was not read. Not downloaded.
