import platform
import sys

import pytest
from django.core.management import call_command
from django.urls import get_resolver

from community.models import Role
from tests import factories as make
from tests.data import ROOT


def test_pythons_own_platform_module_is_not_hidden():
    assert not (ROOT / "platform" / "__init__.py").exists()
    assert platform.python_version()


def test_web_processes_never_import_torch(site):
    probe = "import sys, rimay.urls, rimay.wsgi, asr_worker.drafts, asr_worker.tasks;"
    probe += " print('torch' in sys.modules)"
    site.command = [sys.executable, ROOT / "manage.py"]
    assert site.run("shell", "--no-imports", "-c", probe).stdout == "False\n"


@pytest.mark.django_db
def test_migrations_match_the_models():
    call_command("makemigrations", check=True, dry_run=True)


def test_the_openapi_schema_is_valid_and_covers_the_api(tmp_path, client_of):
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(tmp_path / "schema.yml"))
    paths = client_of().get("/api/schema/", {"format": "json"}).json()["paths"]
    assert {"/api/recordings/{recording}/", "/api/segments/{segment}/vote/"} <= paths.keys()


def own_pages(patterns=None):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if not hasattr(pattern, "url_patterns"):
            yield pattern
        elif not str(pattern.pattern):
            yield from own_pages(pattern.url_patterns)


def role_of(pattern):
    return getattr(getattr(pattern.callback, "cls", pattern.callback), "role", None)


def test_only_these_pages_are_public():
    public = {pattern.name for pattern in own_pages() if role_of(pattern) is None}
    assert public == {
        "home",
        "benchmark",
        "benchmark_json",
        "downloads",
        "download",
        "release",
        "releases",
        "sample",
        "withdrawn",
        "schema",
        "set_language",
        "setup",
        "become",
        "card",
        "manifest",
        "offline",
        "service_worker",
        "spoken",
    }


def test_each_page_opens_for_its_role_and_for_no_lower_one(client_of):
    make.gold(make.publishable(make.answer()).segments.get(), "ari")
    people = {role: make.actor(role) for role in Role}
    for pattern in own_pages():
        if (role := role_of(pattern)) and "<" not in (url := f"/{pattern.pattern}"):
            assert client_of().get(url).status_code in (302, 403, 405), url
            for each, person in people.items():
                status = client_of(person).get(url, follow=True).status_code
                assert status in ((200, 400, 405) if each >= role else (403, 405)), (url, each)


def test_the_demos_sign_in_is_closed_on_a_real_site(client_of):
    make.actor(username="coordinadora")
    assert client_of().post("/demo/coordinadora/").status_code == 404
