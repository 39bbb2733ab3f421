import re

import pytest

from community.models import Account
from tests import factories as make

pytestmark = pytest.mark.django_db


def post(client, url, **data):
    return client.post(url, data, format="multipart")


def links(response):
    return re.findall(r"<code>http://testserver(/card/\S+?)</code>", response.text)


def is_signed_in(client):
    return client.get("/me/").status_code == 200


def test_each_name_gets_an_account_and_a_card_that_signs_in_on_a_tap(client_of):
    sheet = post(
        client_of(make.coordinator()), "/manage/people/cards/", names="Ñusta <Q>\n\nñusta q\n"
    )
    assert sheet.text.count("<title>QR</title>") == 2
    assert "Ñusta &lt;Q&gt;" in sheet.text
    phone, link = client_of(), links(sheet)[1]
    assert "ñusta-q2" in phone.get(link).text
    assert not is_signed_in(phone)
    post(phone, link)
    assert is_signed_in(phone)
    assert link.split("/")[2] not in str(list(Account.objects.values()))


@pytest.mark.parametrize("action", ["revoke", "card"])
def test_revoking_or_replacing_a_card_ends_it_and_its_sessions(client_of, action):
    chief, phone, person = client_of(make.coordinator()), client_of(), make.actor().account.pk
    (link,) = links(post(chief, f"/manage/people/{person}/card/"))
    post(phone, link)
    post(chief, f"/manage/people/{person}/{action}/")
    assert not is_signed_in(phone)
    assert post(phone, link).status_code == 410


def test_a_coordinator_resets_a_password(client_of):
    person = make.actor().account
    page = post(client_of(make.coordinator()), f"/manage/people/{person.pk}/password/").text
    password, phone = re.search(r'id="password">(\w+)<', page)[1], client_of()
    post(phone, "/accounts/login/", login=person.username, password=password)
    assert is_signed_in(phone)


@pytest.mark.parametrize("action", ["card", "password"])
def test_no_way_is_given_into_a_coordinators_or_an_operators_account(client_of, action):
    for target in (make.coordinator(), make.actor(is_staff=True)):
        response = post(
            client_of(make.coordinator()), f"/manage/people/{target.account.pk}/{action}/"
        )
        assert response.status_code == 403
