"""Every URL, with every method, as every role."""

import re

import pytest
from django.db import connection, transaction

from community.models import Role
from community.site import site_language
from tests import factories as make
from tests.routes import UNSTATED, filled, make_things, routes

# Pages of libraries: allauth's act on the visitor's own account, and the admin's are for staff.
OWN_ACCOUNT, STAFF = "accounts/", "admin/"
PUBLIC = {
    *("home", "benchmark", "benchmark_json", "schema", "set_language", "spoken"),
    *("downloads", "download", "release", "releases", "sample", "withdrawn"),
    *("setup", "become", "card", "manifest", "offline", "service_worker"),
    *("campaign", "invitation", "logo", "verify"),
    *("health", "health_of_web", "metrics"),
}


def test_every_url_states_who_may_open_it():
    own = [each for each in routes() if not each[0].startswith((OWN_ACCOUNT, STAFF))]
    assert [route for route, _, role in own if role is UNSTATED] == []
    assert {name for _, name, role in own if role is None} == PUBLIC
    assert all(role == Role.COORDINATOR for route, _, role in own if route.startswith("manage/"))


@pytest.fixture
def things(db):
    return make_things()


def walk(client, things, **host):
    """Yield each call's route, stated role and response, and whether it changed a row."""
    for route, _, role in routes():
        if route.startswith((OWN_ACCOUNT, STAFF)) or role is None:
            continue
        methods = ["GET", "POST", *["PUT", "DELETE"] * route.startswith("api/")]
        for method in methods:
            changed = []

            def watch(execute, sql, parameters, many, context, changed=changed):
                result = execute(sql, parameters, many, context)
                if sql.startswith(("INSERT", "UPDATE", "DELETE")):
                    changed.append(sql.startswith("INSERT") or context["cursor"].rowcount > 0)
                return result

            with transaction.atomic(), connection.execute_wrapper(watch):
                response = client.generic(method, filled(route, things), **host)
                transaction.set_rollback(True)
            yield f"{method} {route}", role, response, any(changed)


def is_turned_away(response):
    if response.status_code == 302:
        return response.url.startswith("/accounts/login/")
    return response.status_code == 403 and bool(
        re.search(r"This is for|not_authenticated", response.text)
    )


@pytest.mark.parametrize("own", [None, *Role])
def test_each_url_opens_for_its_role_and_for_no_lower_one(client_of, things, own):
    client = client_of(own and make.actor(own))
    for call, role, response, has_changed in walk(client, things):
        if response.status_code != 405:
            is_allowed = bool(own) and own >= role
            assert is_turned_away(response) != is_allowed, call
            assert is_allowed or not has_changed, call
    for route, _, role in routes():
        if route.startswith(STAFF) and not re.search(r"[<(]|log(in|out)", route):
            assert "/login/" in client.get(f"/{route}").url, route
        elif route.startswith(OWN_ACCOUNT) and "(" not in route:
            assert client.get(f"/{route}").status_code in (200, 302), route
        elif role is None:
            assert not is_turned_away(client.get(filled(route, things))), route


def test_a_coordinator_of_another_language_reaches_nothing_of_this_one(client_of, things):
    stranger = make.actor()
    site_language("aym").memberships.create(account=stranger.account, role=Role.COORDINATOR)
    for call, _, response, has_changed in walk(
        client_of(stranger), things, HTTP_HOST="aym.localhost"
    ):
        # Translating another language's sentence is what these are for.
        if re.search(r"<(?!slug:screen)", call) and "translate/" not in call:
            assert not has_changed, call
            assert response.status_code != 200, call
