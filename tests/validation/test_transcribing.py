import pytest
from django.utils import timezone

from community.refusals import RefusedError
from recordings.models import Segment
from tests import factories as make
from tests.factories import cleared
from validation import transcribing, writing
from validation.models import Transcript

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("reviewed", ["ñuqa t'antata munani", "ñuqa t'antata mikhuni"])
def test_a_corrected_draft_is_gold_once_another_approves_or_edits_it(client_of, reviewed):
    make.silver(cleared(), "nuka tantata munani")
    writer, reviewer = client_of(make.validator()), client_of(make.validator())
    task = writer.post("/api/writing/next/").json()
    sent = {"text": " ñuqa t’antata\nmunani", "seen": task["seen"]["id"]}
    for _ in range(2):
        assert (
            writer.post(f"/api/segments/{task['segment']['id']}/transcript/", sent).status_code
            == 200
        )
    assert writer.post("/api/writing/next/").status_code == 204
    proposal = reviewer.post("/api/writing/next/").json()["seen"]
    for _ in range(2):
        reviewer.post(f"/api/transcripts/{proposal['id']}/review/", {"text": reviewed})

    gold = Transcript.objects.get(kind="gold")
    chain = [gold.text, gold.based_on.text, gold.based_on.based_on.text]
    assert chain == [reviewed, "ñuqa t'antata munani", "nuka tantata munani"]
    assert reviewer.post("/api/writing/next/").status_code == 204


def test_a_person_can_write_without_a_draft_but_only_what_a_listener_has_cleared():
    make.answer()
    make.votes(make.recording(), True, True)
    person = make.validator()
    assert writing.hold_next(person) is None
    segment = cleared()
    assert writing.hold_next(person) == segment
    assert transcribing.propose(person, segment.pk, "ari").based_on is None


def test_neither_the_writer_nor_the_speaker_reviews():
    speaker, writer = make.validator(), make.validator()
    proposal = transcribing.propose(writer, cleared(speaker).pk, "ari")
    for person in (speaker, writer):
        assert writing.hold_next(person) is None
        with pytest.raises(RefusedError, match="Someone else must"):
            transcribing.review(person, proposal.pk, "ari")


def test_an_empty_text_is_refused():
    with pytest.raises(RefusedError, match="Write what you hear"):
        transcribing.propose(make.validator(), cleared().pk, " . ")


@pytest.mark.django_db(transaction=True)
def test_writers_who_race_get_different_segments_and_an_abandoned_one_comes_back():
    segments, people = {cleared() for _ in range(3)}, [make.validator() for _ in range(4)]
    held = make.race(*[lambda who=who: writing.hold_next(who) for who in people])
    assert set(held) == segments | {None}
    Segment.objects.update(held_until=timezone.now())
    assert writing.hold_next(make.validator()) in segments


@pytest.mark.django_db(transaction=True)
def test_reviewers_who_race_make_one_gold_text():
    proposal = transcribing.propose(make.validator(), cleared().pk, "ari")
    people = [make.validator() for _ in range(4)]
    results = make.race(
        *[lambda who=who: transcribing.review(who, proposal.pk, "arí") for who in people]
    )
    assert sorted(type(result).__name__ for result in results) == ["RefusedError"] * 3 + [
        "Transcript"
    ]
