# Salient source sentences. No model.
format: 1
extends: select
passages: {method: none}
