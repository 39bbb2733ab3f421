import pytest

from community import consent, setup
from community.access import Actor
from community.models import Account, Consent, Role, Speaker
from community.site import site_language
from tests import factories as make

pytestmark = pytest.mark.django_db
ACCOUNT = {"username": "Ñusta", "password1": "qhapaq ñan 2027"}


def post(client, url, data=None):
    return client.post(url, data, format="multipart")


def test_an_account_needs_no_email_and_its_name_no_exact_case(client_of):
    assert post(client_of(), "/accounts/signup/", ACCOUNT).url == "/read/"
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


def test_consent_comes_before_the_first_recording(client_of):
    client = client_of(make.actor())
    assert client.get("/answer/").url == "/consent/?then=answer"
    page = client.get("/consent/").text
    assert "Anyone may use this voice" in page
    assert "Copies cannot be called back" in page
    assert post(client, "/consent/?then=answer", {"is_minor": "adult"}).url == "/answer/"
    assert client.get("/answer/").status_code == 200
    given = Consent.objects.get()
    assert (given.version, given.shown_in, given.witness) == (consent.VERSION, "en", None)


@pytest.mark.parametrize(
    "answers", [{}, {"is_minor": "minor"}, {"is_minor": "minor", "guardian": "Mama"}]
)
def test_without_an_age_or_a_minors_guardian_nothing_is_stored(client_of, answers):
    assert post(client_of(make.actor()), "/consent/", answers).status_code == 200
    assert not Speaker.objects.exists()


def test_a_carer_witnesses_a_minors_consent(client_of):
    carer = make.actor()
    answers = {"name": "Wawa", "is_minor": "minor", "guardian": "Mama", "guardian_agrees": "on"}
    response = post(client_of(carer), "/consent/?another", answers)
    given = Consent.objects.get()
    assert (given.guardian, given.witness, given.speaker.is_minor) == ("Mama", carer.account, True)
    assert "Speaking: <b>Wawa</b>" in client_of(carer).get(response.url).text
    assert client_of(make.actor()).get(response.url).status_code == 404


def test_a_new_consent_text_is_asked_again(client_of, monkeypatch):
    person = make.actor()
    voice = make.speaker(person)
    monkeypatch.setattr(consent, "VERSION", 2)
    assert client_of(person).get("/read/").url == f"/consent/{voice.uuid}/"


def test_a_coordinator_names_validators_and_cannot_leave_the_site_without_one(client_of):
    chief, person = make.coordinator(), make.actor()
    client = client_of(chief)
    post(client, f"/manage/people/{person.account.pk}/role/{Role.VALIDATOR}/")
    assert Actor.of(person.account, site_language()).role == Role.VALIDATOR
    response = post(client, f"/manage/people/{chief.account.pk}/role/{Role.VOLUNTEER}/")
    assert response.status_code == 409
    assert Actor.of(chief.account, site_language()).is_coordinator
