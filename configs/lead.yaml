# The opening sentences. No model.
format: 1
extends: select
select: {method: lead}
passages: {method: none}
merge: {method: concatenate}
