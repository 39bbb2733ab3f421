import pytest

from asr_worker import work
from campaigns import standings
from community.access import Actor
from community.models import Account, Role, Wording
from community.site import site_language
from recordings.models import Prompt
from tests import factories as make
from validation import voting

pytestmark = pytest.mark.django_db
AYMARA = {"HTTP_HOST": "aym.localhost"}


def of_aymara(role):
    account = Account.objects.create(username=f"jaqi{Account.objects.count()}")
    site_language("aym").memberships.create(account=account, role=role)
    return Actor.of(account, site_language("aym"))


def test_a_coordinator_neither_sees_nor_opens_another_languages_people(client_of):
    chief, stranger = client_of(make.coordinator()), of_aymara(Role.VOLUNTEER)
    password = f"/manage/people/{stranger.account.pk}/password/"
    assert stranger.account.username not in chief.get("/manage/people/").text
    assert chief.post(password).status_code == 404
    client_of(stranger).get("/me/")
    assert stranger.account.username in chief.get("/manage/people/").text
    assert chief.post(password).status_code == 403
    assert chief.get("/manage/", **AYMARA).status_code == 403


def test_the_model_and_the_wording_are_the_first_languages(client_of):
    client = client_of(of_aymara(Role.COORDINATOR))
    assert client.get("/manage/", **AYMARA).status_code == 200
    assert client.get("/manage/models/", **AYMARA).status_code == 403
    client.post("/wording/", {"original": "Stop", "text": "Sayt'am"}, format="multipart", **AYMARA)
    assert not Wording.objects.get().is_approved
    question = Prompt.objects.create(language=site_language("aym"), kind="question", text="Kuna?")
    make.answer(of_aymara(Role.VOLUNTEER), of=question)
    assert not work.waiting(work.current_model()).exists()


def test_work_in_another_language_counts_for_nothing_here():
    person = make.participant(campaign := make.campaign(), who := of_aymara(Role.VALIDATOR))
    question = Prompt.objects.create(language=who.language, kind="question", text="Kuna?")
    answer = make.answer(of_aymara(Role.VOLUNTEER), of=question)
    voting.cast_vote(who, answer.segments.get().pk, True)
    make.answer(who, of=question)
    (standing,) = standings.tally(campaign).standings
    assert (standing.person, standing.last_at) == (person, None)
