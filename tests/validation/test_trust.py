import pytest
from django.utils import timezone

from community.access import Actor
from community.models import Role
from recordings.models import Recording, Segment
from tests import factories as make
from validation import listening, transcribing, trust, voting, writing
from validation.models import Check, Report, Vote

pytestmark = pytest.mark.django_db
SENTENCES = ["Wasiyqa qucha patapin kashan.", "Llamakuna urqupi mikhushanku."]


def states(*recordings):
    return [Recording.objects.get(pk=each.pk).state for each in recordings]


def test_listeners_get_first_what_one_vote_decides_and_last_a_likely_misreading():
    suspect, fresh, nearly = (make.recording() for _ in range(3))
    suspect.segments.update(is_suspect=True)
    make.votes(nearly, True)
    clips = listening.hold_next(make.validator(), 5)
    assert [each.recording for each in clips] == [nearly, fresh, suspect]


def test_a_held_clip_is_nobody_elses_until_it_is_voted_on_skipped_or_abandoned():
    a, b, c = (make.recording().segments.get() for _ in range(3))
    first, second = make.validator(), make.validator()
    assert listening.hold_next(first, 5) == [a, b, c]
    assert listening.hold_next(second, 5) == []
    voting.cast_vote(first, a.pk, True)
    assert listening.hold_next(first, 5, exclude=[b.pk], keep=[c.pk]) == [c]
    assert listening.hold_next(second, 5) == [a, b]
    Segment.objects.filter(pk=c.pk).update(held_until=timezone.now())
    assert listening.hold_next(second, 5, keep=[b.pk]) == [b, a, c]


@pytest.mark.django_db(transaction=True)
def test_listeners_who_race_get_different_clips():
    clips = {make.recording().segments.get() for _ in range(6)}
    people = [make.validator() for _ in range(3)]
    held = make.race(*[lambda who=who: listening.hold_next(who, 2) for who in people])
    assert {each for own in held for each in own} == clips


def test_a_slip_is_undone_with_all_that_it_decided(client_of):
    clip, answer = make.votes(make.recording(), False), make.answer()
    client = client_of(make.validator())
    urls = [f"/api/segments/{each.segments.get().pk}/vote/" for each in (clip, answer)]
    for url, reason in zip(urls, ["noisy", "private"], strict=True):
        client.post(url, {"yes": False, "reason": reason})
    assert states(clip, answer) == ["rejected", "reported"]
    for url in urls * 2:
        assert client.delete(url).status_code == 204
    assert (states(clip, answer), Report.objects.count()) == (["open", "open"], 0)
    for url in urls:
        client.post(url, {"yes": True})
    assert list(Segment.objects.order_by("pk").values_list("up_votes", "down_votes")) == [
        (1, 1),
        (1, 0),
    ]


def test_the_speaker_sees_the_reason_as_advice_and_not_who_gave_it(client_of):
    clip = make.votes(make.recording(speaker := make.actor()), False, reason="quiet")
    page = client_of(speaker).get("/me/").text
    assert "Hold the phone closer" in page
    assert f">{Vote.objects.get().voter.username}<" not in page
    make.votes(clip, True, True)
    assert "Hold the phone closer" not in client_of(speaker).get("/me/").text


def test_check_items_look_like_any_clip_and_show_who_only_taps_yes(client_of):
    reader, prompts = make.actor(), list(map(make.prompt, SENTENCES))
    valid = {
        make.votes(make.recording(reader, of=each), True, True).segments.get().pk: each.text
        for each in prompts
    }
    for _ in range(20):
        make.recording(reader)
    careless, careful = make.validator(), make.validator()
    for person in (careless, careful):
        clips = (client := client_of(person)).post("/api/listening/next/", {"count": 30}).json()
        checks = [each for each in clips if each["id"] in valid]
        assert (len(clips), len(checks)) == (22, 2)
        assert {tuple(each) for each in clips} == {tuple(checks[0])}
        assert all({each["prompt_text"], valid[each["id"]]} == set(SENTENCES) for each in checks)
        for clip in clips:
            yes = person == careless or clip not in checks
            client.post(f"/api/segments/{clip['id']}/vote/", {"yes": yes})
    assert set(Segment.objects.values_list("up_votes", "down_votes")) == {(2, 0)}
    first, second, *_ = trust.standings(careless.language)
    assert (first.account, first.is_doubtful, first.caught) == (careless.account, True, 0)
    assert (second.account, second.caught, second.agreed) == (careful.account, 2, 20)
    page = client_of(make.coordinator()).get("/manage/listeners/").text
    assert page.count("Says yes to wrong sentences") == 1


def test_reporting_a_check_item_does_not_withhold_its_valid_recording(client_of):
    clip, person = make.votes(make.recording(), True, True), make.validator()
    Check.objects.create(segment=clip.segments.get(), listener=person.account, shown=make.prompt())
    for _ in range(2):
        client_of(person).post(f"/api/recordings/{clip.uuid}/report/", {"reason": "other"})
    assert (states(clip), Check.objects.get().yes) == (["accepted"], False)


def test_suspending_reopens_only_what_that_person_decided_and_can_be_undone(client_of):
    careless, chief = make.validator(), client_of(make.coordinator())
    narrow, safe = make.votes(make.recording(), True), make.votes(make.recording(), True, True)
    rejected, answer = make.votes(make.recording(), False), make.answer()
    for each in (narrow, safe, rejected, answer):
        voting.cast_vote(careless, each.segments.get().pk, each != rejected)
    proposal = transcribing.propose(make.validator(), make.cleared().pk, "ari")
    transcribing.review(careless, proposal.pk, "ari")
    url = f"/manage/listeners/{careless.account.pk}"
    for _ in range(2):
        chief.post(f"{url}/suspend/")
    assert states(narrow, safe, rejected, answer) == ["open", "accepted", "open", "open"]
    assert writing.hold_next(make.validator()) == proposal.segment
    assert client_of(careless).post("/api/listening/next/").status_code == 403
    for _ in range(2):
        chief.post(f"{url}/undo/")
    assert states(narrow, safe, rejected, answer) == ["accepted"] * 2 + ["rejected", "accepted"]
    assert narrow.segments.get().up_votes == 2
    assert Segment.objects.get(pk=proposal.segment_id).text_state == "gold"
    assert Actor.of(careless.account, careless.language).role == Role.VALIDATOR
