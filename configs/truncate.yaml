# One generation from the first window: the baseline to beat.
format: 1
extends: select
passages: {method: first}
merge: {method: concatenate, fill: false}
