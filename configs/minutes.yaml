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
    instruction: >-
      If the speakers settle a matter of business, say what was chosen.
      If they only joke, explain, speculate or run the meeting, write: None
  - title: Actions
    query: Who will do what, and by when?
    style: bullets
    instruction: >-
      Give only tasks for after the meeting. Start with who will do it. Give a date only where the source gives it.
  - title: Open questions
    query: Which open questions remain unresolved?
    style: bullets
    share: 0.6
    instruction: Say what was left unsettled, as a statement.
