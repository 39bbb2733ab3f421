import pytest
from django.utils import timezone

from community.models import Speaker
from community.refusals import RefusedError
from recordings.models import Segment
from tests import factories as make
from tests.factories import cleared
from tests.releases.archives import built, members, rows
from validation import desk, drafts, recutting, transcribing, voting, writing
from validation.models import Transcript

pytestmark = pytest.mark.django_db


def next_task(client, **query):
    return client.post("/api/writing/next/", query).json()


def send(client, task, action, **body):
    url = f"/api/segments/{task['segment']['id']}/{action}/"
    return client.post(url, {"seen": task["seen"] and task["seen"]["id"], **body})


def voice(split="train", **traits):
    who = make.actor()
    make.speaker(who, split=split, **traits)
    return who


def test_typing_is_saved_and_an_abandoned_text_goes_on_to_the_next_writer(client_of):
    draft = make.silver(cleared(), "nuka tantata munani")
    first, second = client_of(make.validator()), client_of(make.validator())
    task = next_task(first)
    words = send(first, task, "unsent", text="😀 ñuqa tantata").json()
    assert [(each["start"], each["start_ms"]) for each in words] == [(3, 0), (8, 333)]
    assert next_task(first)["text"] == "😀 ñuqa tantata"
    assert second.post("/api/writing/next/").status_code == 204
    assert send(second, task, "transcript", text="huk").json()["code"] == "held"

    Segment.objects.update(held_until=timezone.now())
    taken = next_task(second)
    assert (taken["text"], taken["seen"]["id"]) == ("😀 ñuqa tantata", draft.pk)
    assert send(first, task, "unsent", text="late").json()["code"] == "held"
    assert send(second, taken, "transcript", text="ñuqa t'antata munani").status_code == 200
    assert send(first, task, "transcript", text="late").json()["code"] == "already_done"
    assert next_task(first)["changes"] == [
        ["removed", "nuka tantata"],
        ["added", "ñuqa t'antata"],
        ["same", "munani"],
    ]


def test_corrections_come_from_gold_and_not_from_unreviewed_text(client_of, monkeypatch):
    monkeypatch.setattr("speech.lexicon.FEWEST_WORDS", 1)
    make.gold(cleared(), "t'antata mikhuni")
    transcribing.propose(person := make.validator(), cleared().pk, "t'aqsani")
    make.silver(cleared(voice()), "tantata", confidence=0.9)
    task = next_task(client := client_of(person))
    (word,) = send(client, task, "unsent", text=task["text"]).json()
    assert (word["is_doubtful"], word["corrections"][0]["text"]) == (True, "t'antata")
    assert client.get("/api/words/", {"start": "T'a"}).json() == ["t'antata"]


@pytest.mark.parametrize("split", ["dev", "test"])
def test_dev_and_test_are_written_without_a_draft(client_of, split):
    first = cleared(voice(split), seconds=40)
    for segment in first.recording.segments.all():
        make.silver(segment, "pakasqa rimay")
    task = next_task(client := client_of(make.validator()))
    shown = [str(task), send(client, task, "unsent", text="pakas").text]
    shown.append(client.get(f"/write/answers/{first.recording.uuid}/").text)
    download = client.get(f"/write/answers/{first.recording.uuid}/download/")
    shown.append(b"".join(download.streaming_content).decode("latin-1"))
    assert (task["seen"], [each for each in shown if "pakasqa" in each]) == (None, [])


def test_a_text_from_a_draft_never_reaches_dev_or_test_even_if_its_speaker_does():
    who = voice()
    drafted, blind = cleared(who), cleared(who)
    make.gold(drafted, "huk", draft=make.silver(drafted, "huk"))
    make.gold(blind, "iskay")
    for split in ("train", "dev"):
        make.gold(cleared(voice(split, split_is_released=True)), "kimsa")
    Speaker.objects.filter(account=who.account).update(split="test", split_is_released=True)
    released = rows(members(built(), "question")["ss-corpus-qxp.tsv"])
    assert [row["split"] for row in released[:2]] == ["unassigned", "test"]


def test_a_draft_is_shown_by_how_such_drafts_have_turned_out():
    who = voice()
    sure, unsure = cleared(who), cleared(who)
    make.silver(sure, "huk", 0.95), make.silver(unsure, "huk", 0.3)
    make.silver(foreign := cleared(who), "a grea camana bance", 0.95)
    shown = [bool(drafts.to_show(each)) for each in (sure, unsure, foreign)]
    assert shown == [True, False, False]
    for confidence, heard in [(0.95, "the cat"), (0.3, "wasiyman")] * 10:
        segment = Segment.objects.create(
            recording=sure.recording, start_ms=0, end_ms=1000, text_state="missing"
        )
        make.silver(segment, heard, confidence)
        make.gold(segment, "wasiyman")
    assert [bool(drafts.to_show(each)) for each in (sure, unsure)] == [False, True]


def test_writers_finish_what_is_started_and_then_take_what_is_lacking_and_hard():
    usual = voice(gender="female_feminine", age="twenties")
    easy, hard = cleared(usual), cleared(usual)
    new = cleared(voice(gender="female_feminine", age="twenties"))
    elder = cleared(voice(gender="male_masculine", age="seventies"))
    started = cleared(usual, seconds=40)
    rest = list(started.recording.segments.order_by("start_ms"))[1:]
    make.gold(started, "qallariy")
    for segment, confidence in [(easy, 0.9), (hard, 0.88), (new, 0.9), (elder, 0.9)]:
        make.silver(segment, "rimay", confidence)
    person, order = make.validator(), []
    while segment := writing.hold_next(person, [each.pk for each in order]):
        order.append(segment)
    assert order == [*rest, elder, new, hard, easy]


def test_a_writer_stays_with_an_answer_although_a_review_waits():
    review = transcribing.propose(make.validator(), cleared().pk, "ari").segment
    first, person = cleared(seconds=40), make.validator()
    transcribing.propose(person, first.pk, "huk")
    assert writing.hold_next(person, after=first.pk).start_ms == first.end_ms
    assert writing.hold_next(make.validator()) == review


def test_splitting_and_merging_keep_the_sound_the_draft_and_what_was_typed(client_of):
    whole = cleared(seconds=8)
    make.silver(whole, "huk iskay kimsa tawa")
    task = next_task(client := client_of(make.validator()))
    first = send(client, task, "split", at_ms=4000, text="huk ishkay ", rest="kimsa tahua").json()
    assert (first["text"], first["seen"]["text"], first["of"]) == ("huk ishkay", "huk iskay", 2)
    assert send(client, task, "transcript", text="stale").status_code == 409
    merged = send(client, first, "merge", text="Huk ishkay").json()
    assert (merged["text"], merged["seen"]["text"]) == ("Huk ishkay kimsa tahua", task["text"])
    spans = whole.recording.segments.values_list("start_ms", "end_ms", "verdict")
    assert list(spans) == [(0, 8000, "accepted")]
    assert Transcript.objects.count() == 4


def test_a_reviewer_can_split_a_proposal_and_its_writer_still_cannot_approve_it():
    writer, reviewer, whole = make.validator(), make.validator(), cleared(seconds=8)
    proposal = transcribing.propose(writer, whole.pk, "huk iskay kimsa tawa")
    first = recutting.split(reviewer, whole.pk, 4000, "huk ishkay ", "kimsa tawa", proposal.pk)
    assert writing.hold_next(writer) is None
    for segment in whole.recording.segments.order_by("start_ms"):
        start = desk.start_of(reviewer, segment)
        transcribing.review(reviewer, start.seen.pk, start.text)
    assert first.transcripts.get(kind="proposed").text == "huk iskay"
    released = rows(members(built(), "question")["segments.tsv"])
    assert [row["transcription"] for row in released] == ["huk ishkay", "kimsa tawa"]


def test_a_cut_or_a_join_that_would_harm_is_refused():
    person, first = make.validator(), cleared(seconds=40)
    with pytest.raises(RefusedError, match="over 30 s"):
        recutting.merge(person, first.pk, "", None)
    with pytest.raises(RefusedError, match="not at an end"):
        recutting.split(person, first.pk, 100, "", "", None)
    half = recutting.split(person, first.pk, 3000, "", "", None)
    transcribing.save_unsent(make.validator(), Segment.objects.latest("pk").pk, "mine", None)
    with pytest.raises(RefusedError, match="Someone else is working"):
        recutting.merge(person, half.pk, "", None)


def test_two_peoples_texts_are_not_joined_under_one_name():
    first, second = cleared(seconds=8), make.validator()
    first = recutting.split(writer := make.validator(), first.pk, 4000, "", "", None)
    proposal = transcribing.propose(writer, first.pk, "huk")
    transcribing.propose(second, Segment.objects.latest("pk").pk, "iskay")
    with pytest.raises(RefusedError, match="Two people"):
        recutting.merge(make.validator(), first.pk, "huk", proposal.pk)


def test_undoing_the_yes_that_cleared_a_split_segment_reopens_both_halves():
    whole, listener = make.answer(seconds=8).segments.get(), make.validator()
    voting.cast_vote(listener, whole.pk, True)
    recutting.split(make.validator(), whole.pk, 4000, "", "", None)
    voting.take_back(listener, whole.pk)
    assert list(whole.recording.segments.values_list("verdict", flat=True)) == ["open", "open"]


def test_gold_can_be_corrected_and_its_own_writers_correction_needs_a_review(client_of):
    writer, segment = make.validator(), cleared()
    proposal = transcribing.propose(writer, segment.pk, "huk")
    transcribing.review(make.validator(), proposal.pk, "huk")
    client = client_of(writer)
    for text, state in [("huk", "gold"), ("iskay", "proposed")]:
        task = client.post(f"/api/segments/{segment.pk}/open/").json()
        assert not task["is_review"]
        send(client, task, "transcript", text=text)
        assert Segment.objects.get().text_state == state
    page = client.get(f"/write/answers/{segment.recording.uuid}/").text
    assert "<del>huk</del> <ins>iskay</ins>" in page
    assert rows(members(built(), "question")["segments.tsv"])[0]["transcription"] == ""
