"""Summaries and minutes of meetings, with a mock for the chat model."""

import pytest

from peeksum import read


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("It was agreed to raise the mooring fees by ten per cent.", "proposal as a decision"),
        ("The Treasurer will place the mud on the marsh.", "credits Treasurer"),
        ("The Chair will place the mud on the marsh.", "a task that another spoke of"),
        ("The Chair suggested raising the mooring fees by ten per cent.", "what another said"),
        ("The Minister will place the mud on the low part of the marsh.", "names no such owner"),
        ("The mud could be placed on the low part of the marsh by next week.", "that nobody gave"),
        ("The meeting about the fees was attended by the Minister.", "only mentioned"),
    ],
)
def test_minutes_invent_no_decision_owner_or_attendance(served, sentence, reason):
    turns = [
        "Treasurer: The accounts for the year are now ready for all of you to read.",
        *(f"Chair: Item {number} on the list was looked at in the usual way." for number in range(5)),
        "Engineer: Perhaps we could raise the mooring fees by ten per cent, as the Minister once put it.",
        *["Chair: That would need some thought from all of us here."] * 2,
        "Engineer: The mud could be placed on the low part of the marsh.",
    ]
    summary = served(lambda _: sentence)[0]("\n".join(turns), words=40)
    assert all(one.origin == "extracted" for one in summary.sentences)
    assert reason in summary.passages[0].rejected[0]


@pytest.mark.parametrize(("reply", "verb"), [("Agreed.", "agreed"), ("That needs thought.", "discussed a proposal")])
def test_what_was_only_proposed_is_told_as_a_proposal(served, reply, verb):
    talk = f"Engineer: Perhaps we could raise the mooring fees by ten per cent.\nChair: {reply}\n"
    talk += "".join(f"{('Engineer', 'Chair')[at % 2]}: Item {at} was looked at in the usual way.\n" for at in range(6))
    answer = "The group agreed to raise the mooring fees by ten per cent."
    assert served(lambda _: answer)[0](talk, words=16).text == answer.replace("agreed", verb)


def test_minutes_cite_speaker_and_time(served, examples):
    items = "- Treasurer: The Treasurer will prepare the revised budget by Friday.\n- This budget will be revised."

    def script(messages):
        is_actions = "Who will do what" in messages[1]["content"]
        return items if is_actions else ""

    summary = served(script, preset="minutes")[0](read(examples / "planning-meeting.vtt"))
    assert "Actions\n- The Treasurer will prepare the revised budget by Friday. (Treasurer, 2:40)\n\n" in summary.text


def test_a_decision_against_something_is_not_given_as_no_decision(served, examples):
    item = "The training wall was not decided to be built for now."
    summary = served(lambda _: item, preset="minutes")[0](read(examples / "planning-meeting.vtt"))
    assert "We have decided not to build the training wall" in summary.text and item not in summary.text


def test_the_talk_around_an_item_is_no_item(served, examples):
    aside = "Some of the skippers think it is the only lasting answer."
    talk = [
        "Chair: We have decided not to build the training wall for now.",
        f"Engineer: {aside}",
        *(f"Chair: Item {number} on the list was looked at in the usual way." for number in range(40)),
    ]
    summary = served(lambda _: aside, preset="minutes")[0]("\n".join(talk))
    decisions = [one.text for one in summary.sentences if one.section == "Decisions"]
    assert decisions == [talk[0]]


def test_an_item_does_not_repeat_the_question(served, examples):
    item = "The person who will do what is to prepare the revised budget by Friday."
    summary = served(lambda _: item, preset="minutes")[0](read(examples / "planning-meeting.vtt"))
    actions = " ".join(one.text for one in summary.sentences if one.section == "Actions")
    assert "revised budget" in actions and "who will" not in actions


@pytest.mark.parametrize(("reason", "stays"), [("the buoy chain has rusted", True), ("ministers want votes", False)])
def test_an_answer_may_take_its_reason_from_further_on(served, reason, stays):
    fact = "The north channel will be closed to large boats"
    talk = [
        f"Chair: {fact}.",
        *(f"Engineer: The channel was sounded at station {at}." for at in range(6)),
        "Engineer: The buoy chain has rusted, you see.",
    ]
    pipeline = served(lambda _: f"{fact} because {reason}.", **{"passages.method": "whole"})[0]
    summary = pipeline("\n".join(talk), words=20, query="Why will the north channel be closed?")
    assert summary.text == (f"{fact} because {reason}." if stays else f"{fact}.")


def test_a_sentence_stands_in_its_own_section_however_eager_the_model(served, examples):
    items = "- We will dredge the channel this spring.\n- The Treasurer will prepare the revised budget by Friday."
    summary = served(lambda _: items, preset="minutes")[0](read(examples / "planning-meeting.vtt"))
    sections = {one.text.split()[1]: one.section for one in summary.sentences if one.origin == "generated"}
    assert sections == {"will": "Decisions", "Treasurer": "Actions"}


def test_a_models_none_is_no_item_and_hides_no_plain_decision(served, examples):
    summary = served(lambda _: "None. They only talk.", preset="minutes")[0](read(examples / "planning-meeting.vtt"))
    decisions = " ".join(one.text for one in summary.sentences if one.section == "Decisions")
    assert "None" not in summary.text and "only talk" not in summary.text
    assert "dredge the channel" in decisions and "not to build" in decisions


@pytest.mark.parametrize(("query", "is_named"), [(None, False), ("What did Engineer say about the buoy?", True)])
def test_scraps_of_quick_talk_are_read_without_their_speakers(served, query, is_named):
    turns = [f"{('Chair', 'Engineer')[at % 2]}: The buoy at station {at} needs a new chain." for at in range(400)]
    pipeline, server = served(lambda _: "")
    pipeline("\n".join(turns), words=40, query=query)
    assert ("Engineer: " in server.bodies[0]["messages"][1]["content"]) == is_named


def test_a_sentence_adds_to_no_neighbour_that_was_refused(served, examples):
    answer = "The group agreed to buy a submarine. They also decided not to build the training wall for now."
    summary = served(lambda _: answer)[0](read(examples / "planning-meeting.vtt"), words=15)
    assert summary.text == "The group decided not to build the training wall for now."


@pytest.mark.parametrize(
    ("subject", "opening", "bans", "expected"),
    [
        ("The Engineer", "They also mention", [], "The Engineer mentions"),
        ("The engineer's talk", "She notes", [], "The engineer notes"),
        ("Engineer", "They said", [], "Engineer said"),
        ("The Chair", "They said", [], None),
        ("The Engineer", "They said", ["engineer"], None),
    ],
)
def test_a_sentence_outlives_its_refused_neighbour_under_its_speakers_name(served, subject, opening, bans, expected):
    fact = "the mud could be placed on the low part of the marsh."
    talk = "".join(f"{('Chair', 'Engineer')[at % 2]}: Item {at} was looked at in the usual way.\n" for at in range(6))
    answer = f"{subject} praised a submarine from Zanzibar. {opening} that {fact}"
    pipeline = served(lambda _: answer, **{"constraints.ban": bans})[0]
    summary = pipeline(f"{talk}Engineer: I think {fact}", words=16)
    written = [one.text for one in summary.sentences if one.origin == "generated"]
    assert written == ([f"{expected} that {fact}"] if expected else [])


def test_a_thing_that_is_wanted_is_no_task(served):
    talk = [
        "Engineer: We need to have a report button on the front of the new gauge.",
        "Treasurer: I will send the revised budget to the harbour office.",
        "Engineer: We will continue work on the gauge in the usual way.",
        *(f"Chair: Item {number} on the list was looked at in the usual way." for number in range(40)),
    ]
    summary = served(lambda _: "", preset="minutes")[0]("\n".join(talk))
    assert [one.text for one in summary.sentences if one.section == "Actions"] == [talk[1]]
