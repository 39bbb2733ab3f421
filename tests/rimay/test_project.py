import platform
import sys

import pytest
from django.core.management import call_command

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


def test_the_demos_sign_in_is_closed_on_a_real_site(client_of):
    make.actor(username="coordinadora")
    assert client_of().post("/demo/coordinadora/").status_code == 404
