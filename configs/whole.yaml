# One pass over everything, for long-context models. Refuses a document that does not fit.
format: 1
extends: select
passages: {method: whole}
merge: {method: concatenate, fill: false}
