# Pick the salient passages, summarize each, and merge to the word budget. Every other pipeline extends this one.
format: 1
words: 200
model:
  name: google/pegasus-xsum
  fallback: facebook/bart-large-cnn
select: {method: salience}
passages: {method: select}
merge: {method: coverage}
