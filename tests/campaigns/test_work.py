import io
from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from campaigns import planning, sample, standings
from campaigns.figures import Figures
from campaigns.models import Campaign
from community.refusals import RefusedError
from community.site import site_language
from recordings.encoding import make_mp3
from recordings.intake import store_take
from recordings.models import Kind, Recording
from tests import factories as make
from tests import sounds
from tests.data import radio
from validation import reports, transcribing, trust, voting
from validation.models import Report

pytestmark = pytest.mark.django_db


def steps(person):
    (standing,) = (e for e in standings.tally(person.campaign).standings if e.person == person)
    own = person.campaign.participants.filter(pk=person.pk)
    assert standings.tally(person.campaign, own).standings == [standing]
    return {each.skill: (each.done, each.waiting) for each in standing.steps}


def test_only_accepted_recordings_count():
    person = make.participant(make.campaign(), who := make.actor())
    for votes in [(True, True), (True,), (False, False)]:
        make.votes(make.recording(who), *votes)
    make.votes(make.answer(who, seconds=2), True)
    removed = make.votes(make.recording(who), True, True)
    reports.report_recording(make.validator(), removed.uuid, "offensive-language")
    assert steps(person)["reading"] == (1, 2)
    reports.decide(make.coordinator(), Report.objects.get().pk, uphold=True)
    assert (steps(person)["reading"], steps(person)["speaking"]) == ((1, 1), (2000, 0))


def test_a_vote_counts_once_its_clip_is_decided_that_way_and_not_after_a_suspension():
    person = make.participant(make.campaign(), who := make.validator())
    for own, others in [(True, [True]), (False, [False]), (True, [False, False]), (True, [])]:
        voting.cast_vote(who, (clip := make.recording()).segments.get().pk, own)
        make.votes(clip, *others)
    assert steps(person)["listening"] == (2, 1)
    trust.suspend(make.coordinator(), who.account)
    assert steps(person)["listening"] == (0, 0)


def test_a_text_counts_once_for_its_writer_and_its_reviewer_when_it_is_gold():
    campaign, writer, reviewer, meddler = make.campaign(), *(make.validator() for _ in range(3))
    people = [make.participant(campaign, each) for each in (writer, reviewer, meddler)]
    segment = make.cleared(seconds=3)
    first = transcribing.propose(writer, segment.pk, "huk")
    second = transcribing.propose(writer, segment.pk, "iskay", first.pk)
    assert steps(people[0])["writing"] == (0, 3000)
    transcribing.review(meddler, transcribing.review(reviewer, second.pk, "iskay").pk, "Iskay.")
    assert [steps(each)["writing"] for each in people] == [(3000, 0), (3000, 0), (0, 0)]
    assert Figures.of(campaign).done["writing"] == 3000


def test_the_days_are_those_of_the_campaigns_own_time_zone():
    days = {"starts_on": date(2026, 3, 1), "ends_on": date(2026, 3, 2)}
    person = make.participant(campaign := make.campaign(**days), who := make.actor())
    for day, hour, minute in [(1, 4, 59), (1, 5, 0), (2, 4, 59), (3, 4, 59), (3, 5, 0)]:
        clip = make.votes(make.recording(who), True, True)
        moment = datetime(2026, 3, day, hour, minute, tzinfo=UTC)
        Recording.objects.filter(pk=clip.pk).update(created_at=moment)
    assert steps(person)["reading"] == (3, 0)
    assert Figures.of(campaign).growth.accepted == [2000, 1000]


@pytest.mark.parametrize("kind", Kind)
def test_the_same_audio_earns_nothing_from_anyone_in_any_format(kind):
    prompt, speech = make.prompt(kind=kind), sounds.decoded(radio("I_conductor_009"))[:64_000]
    other = sounds.decoded(radio("I_conductor_012"))[:64_000]

    def earns(content):
        person = make.participant(campaign, who := make.actor())
        upload = SimpleUploadedFile("take", content)
        stored, _ = store_take(who, uuid4(), make.speaker(who), prompt, upload)
        make_mp3(stored.pk)
        make.votes(stored, True, True)
        return any(done for done, _ in steps(person).values())

    campaign = make.campaign()
    assert earns(sounds.encoded(speech))
    assert not earns(sounds.encoded(speech))
    assert not earns(Recording.objects.earliest("pk").mp3.read())
    assert not earns(sounds.encoded(speech / 2, "webm"))
    assert not earns(sounds.encoded(np.r_[np.zeros(1500, np.float32), speech], "m4a"))
    assert earns(sounds.encoded(other))
    assert Figures.of(campaign).growth.accepted_ms == 8000


def test_the_dashboard_projects_a_finish_and_names_the_gaps_and_the_stalled(client_of):
    campaign, long_ago = make.campaign(domains="Salud\nChakra"), timezone.now() - timedelta(days=20)
    quiet = make.participant(campaign, name="Ch'in", joined_at=long_ago)
    make.participant(campaign, state="registered", joined_at=long_ago)
    make.speaker(who := make.actor(), age="twenties", gender="female_feminine", place="Puno")
    make.participant(campaign, who, joined_at=long_ago)
    clip = make.votes(make.recording(who, make.prompt("Ch'aki chaki.", domain="salud")), True, True)
    Recording.objects.filter(pk=clip.pk).update(duration_ms=1_800_000)

    figures = Figures.of(campaign)
    assert [number for _, number in figures.funnel] == [3, 2, 1, 1]
    assert [each.person for each in figures.stalled] == [quiet]
    assert (figures.growth.finish - campaign.today).days in (13, 14)
    letters = dict(figures.facets[-1].rows)
    assert (letters["ch'"], letters["ch"], letters["h"], letters["k"]) == (1, 1, 0, 2)
    page = client_of(make.coordinator()).get(f"/manage/campaigns/{campaign.pk}/").text
    for gap in ("Men have only 0%", "is from Puno", "no prompts on these topics: Chakra.", "ñ, p,"):
        assert gap in page


def test_the_dashboards_queries_do_not_grow_with_the_campaign(
    client_of, django_assert_max_num_queries
):
    make.prompt(), make.prompt(kind=Kind.QUESTION)
    campaign, client = sample.simulate(site_language(), 60, 600), client_of(make.coordinator())
    for page in ("", "people/", "certificates/", "vouchers/", "report/"):
        with django_assert_max_num_queries(26):
            assert "Sample data" in client.get(f"/manage/campaigns/{campaign.pk}/{page}").text


def test_the_leaderboard_has_only_confirmed_adults_who_chose_it(client_of):
    campaign = make.campaign()
    make.finisher(campaign, name="Rikuchiq", is_listed=True)
    make.finisher(campaign, name="Pakaq")
    make.finisher(campaign, name="Suyaq", is_listed=True, state="registered")
    child = make.finisher(campaign, name="Wawa", is_listed=True).account.speaker
    child.is_minor = True
    child.save()
    assert standings.leaderboard(campaign) == [("Rikuchiq", 100)]
    assert "Rikuchiq" in client_of().get(f"/campaigns/{campaign.pk}/").text


def test_no_day_can_be_in_two_campaigns():
    first, chief = make.campaign(), make.coordinator()
    days = {"starts_on": first.ends_on, "ends_on": first.ends_on + timedelta(days=9)}
    second = Campaign(name="Iskay", time_zone="America/Lima", target_hours=1, **days)
    with pytest.raises(RefusedError, match="overlap those of “Rimasun”"):
        planning.save(chief, second, [])
    first.vouchers.create(skill="reading", amount=1, code="A")
    first.starts_on += timedelta(days=1)
    with pytest.raises(RefusedError, match="must stay in"):
        planning.save(chief, first, ["starts_on"])


@pytest.mark.parametrize("content", [b"<svg/>", b"%!PS-Adobe-3.0 EPSF-3.0", b"\x89PNG\r\n\x1a\n0"])
def test_a_logo_that_is_no_picture_is_refused(client_of, content):
    campaign, (file := io.BytesIO(content)).name = make.campaign(), "logo.png"
    form = {"signs": "False", "partner-name": "Ayllu", "partner-picture": file}
    url = f"/manage/campaigns/{campaign.pk}/backers/"
    assert "Choose a PNG" in client_of(make.coordinator()).post(url, form, format="multipart").text
    assert not campaign.backers.exists()
