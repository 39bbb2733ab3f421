import pytest

from community.models import Language, Membership, Role
from community.refusals import RefusedError
from recordings.models import Prompt
from tests import factories as make
from validation import listening, reports, writing
from validation.models import Report, Vote
from validation.verdicts import read_verdict
from validation.voting import cast_vote

pytestmark = pytest.mark.django_db


def state(recording):
    recording.refresh_from_db()
    return recording.state


def test_the_rule_is_common_voices():
    for up in range(6):
        for down in range(6):
            valid = up >= 2 and up > down
            invalid = (down >= 2 and down > up) or (up == down and up + down >= 4)
            assert read_verdict(up, down, 2) == (
                "accepted" if valid else "rejected" if invalid else "open"
            )


def test_nobody_judges_their_own_recording_or_one_that_they_took(client_of):
    person = make.validator()
    for voice in (make.speaker(person), make.speaker(person, in_care=True)):
        segment = make.recording(person, voice=voice).segments.get()
        response = client_of(person).post(f"/api/segments/{segment.pk}/vote/", {"yes": True})
        assert (response.status_code, response.json()["code"]) == (403, "own_recording")
    assert client_of(person).post("/api/listening/next/").json() == []


def test_a_role_ends_at_its_language(client_of):
    person = make.validator()
    Membership.objects.filter(account=person.account).update(
        language=Language.objects.create(code="ay")
    )
    segment = make.recording().segments.get()
    assert (
        client_of(person).post(f"/api/segments/{segment.pk}/vote/", {"yes": True}).status_code
        == 403
    )


@pytest.mark.django_db(transaction=True)
def test_votes_that_race_each_count_once():
    recording, voters = make.recording(), [make.validator() for _ in range(3)]
    segment = recording.segments.get()
    results = make.race(*[lambda who=who: cast_vote(who, segment.pk, True) for who in voters * 3])
    assert results == [None] * 9
    segment.refresh_from_db()
    assert (segment.up_votes, Vote.objects.count(), state(recording)) == (3, 3, "accepted")
    with pytest.raises(RefusedError, match="already voted"):
        cast_vote(voters[0], segment.pk, False)


def test_the_queue_holds_what_still_needs_this_persons_vote(
    client_of, django_assert_max_num_queries
):
    person = make.validator()
    waiting = [make.recording().segments.get().pk for _ in range(3)]
    cast_vote(person, make.recording().segments.get().pk, True)
    make.votes(make.recording(), True, True)
    client = client_of(person)
    with django_assert_max_num_queries(25):
        assert [clip["id"] for clip in client.post("/api/listening/next/").json()] == waiting


@pytest.mark.parametrize("votes", [(True, False), (True, False, True, False)])
@pytest.mark.parametrize("yes", [True, False])
def test_a_coordinator_breaks_a_tie(client_of, votes, yes):
    make.votes(make.recording(), True)
    tied, client = make.votes(make.recording(), *votes), client_of(make.coordinator())
    (clip,) = client.post("/api/listening/next/", {"ties_only": True}).json()
    client.post(f"/api/segments/{clip['id']}/vote/", {"yes": yes})
    assert state(tied) == ("accepted" if yes else "rejected")


def test_changing_the_quorum_decides_clips_again(client_of):
    clips = [
        make.votes(make.recording(), *votes) for votes in [(), (True,), (False,), (True, True)]
    ]
    client = client_of(make.coordinator())
    for quorum, expected in [
        (1, "open accepted rejected accepted"),
        (2, "open open open accepted"),
    ]:
        form = {"name": "Qhichwa", "quorum": quorum, "waiting_days": 7}
        client.post("/manage/rules/", form, format="multipart")
        assert [state(clip) for clip in clips] == expected.split()


def test_an_answer_is_accepted_once_every_segment_is_cleared():
    answer, person = make.answer(seconds=40), make.validator()
    *others, last = answer.segments.all()
    for segment in others:
        cast_vote(person, segment.pk, True)
        assert state(answer) == "open"
    cast_vote(person, last.pk, True)
    assert state(answer) == "accepted"


def test_a_no_to_an_answer_goes_to_a_coordinator_who_can_send_it_back():
    answer, chief = make.answer(), make.coordinator()
    cast_vote(make.validator(), answer.segments.get().pk, False, "private")
    assert (state(answer), Report.objects.get().reason) == ("reported", "private")
    reports.decide(chief, Report.objects.get().pk, uphold=False)
    assert list(listening.hold_next(chief, 5)) == [answer.segments.get()]


def test_a_reported_recording_leaves_every_queue_until_each_report_is_decided(client_of):
    answer, person, chief = make.answer(seconds=40), make.validator(), make.coordinator()
    first, second = answer.segments.all()[:2]
    cast_vote(person, first.pk, True)
    for who in (person, person, make.validator()):
        client_of(who).post(f"/api/recordings/{answer.uuid}/report/", {"reason": "private"})
    assert not listening.hold_next(person, 5)
    assert writing.hold_next(person) is None
    with pytest.raises(RefusedError, match="reported"):
        cast_vote(person, second.pk, True)
    for report, after in zip(Report.objects.all(), ["reported", "open"], strict=True):
        assert "something private" in client_of(chief).get("/manage/reports/").text
        client_of(chief).post(f"/manage/reports/{report.pk}/dismiss/")
        assert state(answer) == after


def test_upheld_reports_remove_a_recording_and_retire_a_prompt():
    recording, person, chief = make.recording(), make.validator(), make.coordinator()
    reports.report_recording(person, recording.uuid, "other")
    reports.decide(chief, Report.objects.get().pk, uphold=True)
    assert (state(recording), Prompt.objects.get().is_retired) == ("removed", False)
    reports.report_prompt(person, recording.prompt, make.speaker(person), "other")
    reports.decide(chief, Report.objects.get(state="open").pk, uphold=True)
    assert Prompt.objects.get().is_retired


def test_a_coordinator_cannot_clear_their_own_recording_nor_a_stranger_report_it(client_of):
    chief = make.actor(Role.COORDINATOR)
    url = f"/api/recordings/{make.recording(chief).uuid}/report/"
    assert client_of(make.actor()).post(url, {"reason": "other"}).status_code == 404
    client_of(make.validator()).post(url, {"reason": "other"})
    assert (
        client_of(chief).post(f"/manage/reports/{Report.objects.get().pk}/dismiss/").status_code
        == 403
    )
