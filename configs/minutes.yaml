# The minutes of a meeting, from its transcript.
format: 1
extends: compose
words: 300
sections:
  - title: Overview
  - title: Decisions
    query: What was decided or agreed?
    style: bullets
    share: 1.4
    instruction: List only what was settled, saying what was chosen. Leave out what was only proposed.
  - title: Actions
    query: Who will do what, and by when?
    style: bullets
    instruction: >-
      List only tasks for after the meeting, saying who will do what.
      Give a name or a date only where the source gives it.
  - title: Open questions
    query: Which open questions remain unresolved?
    style: bullets
    share: 0.6
    instruction: List only what was left unsettled, as statements.
