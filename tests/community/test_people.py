from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from community import consent, setup
from community.access import Actor
from community.models import Account, Consent, Role, Speaker
from community.site import site_language
from tests import factories as make
from tests import sounds
from tests.releases.archives import built

pytestmark = pytest.mark.django_db
ACCOUNT = {"username": "Ñusta", "password1": "qhapaq ñan 2027"}


def post(client, url, data=None):
    return client.post(url, data, format="multipart")


def test_an_account_needs_no_email_and_its_name_no_exact_case(client_of):
    assert post(client_of(), "/accounts/signup/", ACCOUNT).url == "/consent/"
    login = {"login": "ÑUSTA", "password": ACCOUNT["password1"]}
    assert post(client_of(), "/accounts/login/", login).url == "/"


def test_a_classroom_behind_one_address_can_sign_up(client_of):
    for number in range(60):
        post(client_of(), "/accounts/signup/", ACCOUNT | {"username": f"yachaq{number}"})
    assert Account.objects.count() == 60


def test_the_setup_link_makes_one_coordinator(client_of):
    replaced, token = setup.issue_token(site_language()), setup.issue_token(site_language())
    assert post(client_of(), f"/setup/{replaced}/", ACCOUNT).status_code == 410
    assert post(client_of(), f"/setup/{token}/", ACCOUNT | {"password1": "1"}).status_code == 200
    assert post(client_of(), f"/setup/{token}/", ACCOUNT).url == "/manage/"
    assert post(client_of(), f"/setup/{token}/", ACCOUNT | {"username": "b"}).status_code == 410
    account = Account.objects.get()
    assert Actor.of(account, site_language()).is_coordinator
    assert not account.is_staff
    assert setup.issue_token(site_language()) is None


def test_someone_who_signed_up_first_can_use_the_setup_link(client_of):
    person, link = make.actor(), f"/setup/{setup.issue_token(site_language())}/"
    client_of(person).get(link)
    assert not Actor.of(person.account, site_language()).is_coordinator
    post(client_of(person), link)
    assert Actor.of(person.account, site_language()).is_coordinator


def agree(client, uuid=None, **answers):
    form = {
        "version": consent.VERSION,
        "shown_in": "qxp",
        "is_minor": "adult",
        "name": "Rimaq",
    } | answers
    return client.put(f"/api/speakers/{uuid or uuid4()}/", form, format="multipart")


def test_consent_is_plain_and_comes_before_a_speaker_can_record(client_of):
    client = client_of(make.actor())
    page = client.get("/consent/").text
    assert "Anyone may use this voice" in page
    assert "Copies cannot be called back" in page
    assert client.get("/api/speakers/").json() == []
    own = [agree(client, is_own=True).json() for _ in range(2)]
    assert client.get("/api/speakers/").json() == own[:1] == own[1:]
    given = Consent.objects.get()
    assert (given.version, given.shown_in, given.witness) == (consent.VERSION, "qxp", None)


@pytest.mark.parametrize(
    "answers", [{"is_minor": ""}, {"is_minor": "minor"}, {"is_minor": "minor", "guardian": "Mama"}]
)
def test_without_an_age_or_a_minors_guardian_nothing_is_stored(client_of, answers):
    assert agree(client_of(make.actor()), **answers).status_code == 400
    assert not Speaker.objects.exists()


def test_a_carer_witnesses_a_minors_consent_once_and_nobody_takes_the_speaker_over(client_of):
    carer, uuid, then = make.actor(), uuid4(), timezone.now() - timedelta(days=3)
    for _ in range(2):
        agree(
            client_of(carer),
            uuid,
            is_minor="minor",
            guardian="Mama",
            guardian_agrees="on",
            given_at=then,
        )
    given = Consent.objects.get()
    assert (given.guardian, given.witness, given.given_at) == ("Mama", carer.account, then)
    assert agree(client_of(make.actor()), uuid).status_code == 404


def test_spoken_consent_is_heard_only_by_its_carer_and_is_in_no_release(client_of):
    carer, said = make.actor(), sounds.encoded(sounds.voice(), "webm")
    agree(client_of(carer), uuid := uuid4(), spoken=SimpleUploadedFile("a", said))
    url = f"/api/speakers/{uuid}/consent/"
    assert len(sounds.decoded(client_of(carer).get(url).content)) == pytest.approx(16_000, abs=500)
    assert client_of(make.validator()).get(url).status_code == 404
    make.publishable(make.recording(carer, voice=Speaker.objects.get()))
    assert built().statistics["all"]["clips"] == 1


def test_a_new_consent_text_is_asked_again(client_of, monkeypatch):
    person = make.actor()
    voice = make.speaker(person)
    monkeypatch.setattr(consent, "VERSION", 2)
    assert client_of(person).get("/api/speakers/").json() == []
    assert f"/consent/{voice.uuid}/" in client_of(person).get(f"/me/speakers/{voice.uuid}/").text


def test_a_page_left_open_cannot_act_for_the_next_person(client_of):
    segment, headers = (
        make.recording().segments.get(),
        {"Rimay-Account": str(make.validator().account.uuid)},
    )
    response = client_of(make.validator()).post(
        f"/api/segments/{segment.pk}/vote/", {"yes": True}, headers=headers
    )
    assert response.json()["code"] == "not_authenticated"


def test_a_coordinator_names_validators_and_cannot_leave_the_site_without_one(client_of):
    chief, person = make.coordinator(), make.actor()
    client = client_of(chief)
    post(client, f"/manage/people/{person.account.pk}/role/{Role.VALIDATOR}/")
    assert Actor.of(person.account, site_language()).role == Role.VALIDATOR
    response = post(client, f"/manage/people/{chief.account.pk}/role/{Role.VOLUNTEER}/")
    assert response.status_code == 409
    assert Actor.of(chief.account, site_language()).is_coordinator
