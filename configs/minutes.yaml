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
    instruction: "Say what the speakers chose or agreed on. Only if they choose nothing, write: None"
  - title: Actions
    query: Who will do what?  # asked "by when", a small model makes up a date
    style: bullets
    instruction: Give only tasks for after the meeting. Start with who will do it. Leave out no detail of the task.
  - title: Open questions
    query: Which open questions remain unresolved?
    style: bullets
    share: 0.6
    instruction: Say what was left unsettled, as a statement.
