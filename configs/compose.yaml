# A small chat model writes from the best stretches, in its own words. Every sentence is checked and cited.
format: 1
extends: select
model: {name: HuggingFaceTB/SmolLM3-3B}
select: {unanswered: empty}
