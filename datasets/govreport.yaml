format: 1
hub: ccdv/govreport-summarization
subset: document
split: test
columns: {document: report, summary: summary}
words: 550
about: Reports of the US Congressional Research Service and Government Accountability Office (Huang et al., 2021).
licence: CC BY 4.0 for the collection.
checked: >-
  The hub name, subset, split and columns agree with public projects that load it. The licence is as other projects
  quote it from gov-report-data.github.io; neither that page nor the hub's card was read. Not downloaded.
