"""Every URL, with every method, as every role."""

import io
import re

import pytest
from django.db import connection, transaction
from django.urls import get_resolver

from asr_worker import work
from asr_worker.models import TrainingRun
from campaigns import certificates, vouchers
from community import cards, setup
from community.models import HeldFile, Role
from community.site import site_language
from recordings import spoken
from releases.building import build_release
from tests import factories as make
from tests import pdfs, sounds
from validation import proposals, reports
from validation.models import Proposal, Report

# Pages of libraries: allauth's act on the visitor's own account, and the admin's are for staff.
OWN_ACCOUNT, STAFF = "accounts/", "admin/"
PUBLIC = {
    *("home", "benchmark", "benchmark_json", "schema", "set_language", "spoken"),
    *("downloads", "download", "release", "releases", "sample", "withdrawn"),
    *("setup", "become", "card", "manifest", "offline", "service_worker"),
    *("campaign", "invitation", "logo", "verify"),
    *("health", "health_of_web", "metrics"),
}
UNSTATED = object()


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, f"{prefix}{pattern.pattern}")
        else:
            view = pattern.callback
            role = getattr(view, "role", getattr(getattr(view, "cls", None), "role", UNSTATED))
            yield f"{prefix}{pattern.pattern}", pattern.name, role


def test_every_url_states_who_may_open_it():
    own = [each for each in routes() if not each[0].startswith((OWN_ACCOUNT, STAFF))]
    assert [route for route, _, role in own if role is UNSTATED] == []
    assert {name for _, name, role in own if role is None} == PUBLIC
    assert all(role == Role.COORDINATOR for route, _, role in own if route.startswith("manage/"))


@pytest.fixture
def things(db):
    """Something real for every parameter, none of it the walker's own."""
    language, owner = site_language(), make.actor()
    token, chief = setup.issue_token(language), make.coordinator()
    campaign = make.campaign(budget=9, pay_reading=1)
    person = make.finisher(campaign, owner)
    certificates.issue(chief, campaign), vouchers.issue(chief, campaign)
    answer = make.publishable(make.answer(owner))
    make.gold(segment := answer.segments.get(), "ari")
    release, _ = build_release(language)
    reports.report_prompt(owner, answer.prompt, answer.speaker, "other")
    proposals.propose(owner, "sentence", "Musuq rimay.")
    held = {"name": "a.txt", "content": b"huk", "options": {"kind": "sentence"}}
    return {
        "account": owner.account.pk,
        "backer": campaign.backers.create(signs=False, name="Ayllu", png=pdfs.logo()).pk,
        "campaign": campaign.pk,
        "certificate": person.certificates.get().pk,
        "code": cards.issue(chief, make.actor().account),
        "held": HeldFile.objects.create(account=chief.account, purpose="prompts-1", **held).pk,
        "key": owner.account.tokens.create(name="a").pk,
        "line": (line := make.aligned(chief).lines.filter(is_to_hear=True).first()).pk,
        "long": line.of_id,
        "model": work.current_model().pk,
        "name": release.public_files[0].name,
        "number": release.number,
        "participant": person.pk,
        "prompt": answer.prompt_id,
        "proposal": Proposal.objects.get().pk,
        "int:recording": answer.pk,
        "recording": answer.uuid,
        "report": Report.objects.get().pk,
        "transcript": segment.transcripts.latest("pk").pk,
        "role": Role.COORDINATOR.value,
        "rule": language.spelling_rules.create(scope="word", written="huq", becomes="huk").pk,
        "run": TrainingRun.objects.create(language=language, minutes=1).pk,
        "screen": "read",
        "segment": segment.pk,
        "skill": "reading",
        "span": answer.private_spans.create(start_ms=0, end_ms=500).pk,
        "speaker": answer.speaker.uuid,
        "spoken": spoken.replace(chief, io.BytesIO(sounds.encoded(sounds.voice())), screen="me").pk,
        "token": token,
        "username": "coordinadora",
        "voucher": person.vouchers.get().pk,
    }


def filled(route, things):
    return re.sub(r"<(\w+:(\w+))>", lambda m: str(things.get(m[1]) or things[m[2]]), f"/{route}")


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
