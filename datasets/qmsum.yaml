format: 1
hub: pszemraj/qmsum-cleaned
split: validation
columns: {document: input, summary: output}
query_in_first_line: true
words: 70
about: Meeting transcripts, each with a query and a summary that answers it (Zhong et al., 2021).
licence: MIT for Yale-LILY/QMSum. The AMI and ICSI transcripts in it are CC BY 4.0.
checked: >-
  The hub name, split and columns, and that the query is the first line, agree with public projects that load this
  copy. Its own card was not read, so the licence is that of the original. Not downloaded.
