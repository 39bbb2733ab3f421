import io
import multiprocessing
import os
from contextlib import suppress
from pathlib import Path

import pytest
from django.core.cache import caches
from django.core.management import call_command
from django.utils import translation
from filelock import FileLock
from hypothesis import settings as hypothesis
from rest_framework.test import APIClient

from asr_worker.engine.sources import TRANSLATOR, made_once
from rimay.process import NICENESS
from speech import processes
from tests import films
from tests.live import Site
from tests.stack import Stack

hypothesis.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis.load_profile("quick")

# Each model's helper would otherwise spend ten seconds on these imports.
processes.START = "forkserver"
multiprocessing.set_forkserver_preload(["tests.preloaded"])
processes.collect_seldom()
# Threads that spin while they wait would take the cores from other tests.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"

_ABOUT_MODELS = {"test_training", "test_distillation", "test_evaluation", "test_commands"}
_ABOUT_MODELS |= {"test_retraining", "test_drafts", "test_translators", "test_command"}


@pytest.fixture(scope="session", autouse=True)
def _as_nice_as_a_worker():
    """Tests that compute would otherwise starve the workers of other tests' sites."""
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICENESS))


@pytest.fixture(scope="session", autouse=True)
def model_cache(tmp_path_factory, worker_id):
    """One for the whole run and its sites, so that each model is converted and exported once."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "models"
    os.environ["RIMAY_MODEL_CACHE"] = str(folder)
    return folder


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path, model_cache):
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.RIMAY_MODEL_CACHE = model_cache
    for cache in caches.all():
        cache.clear()
    with translation.override("en"):
        yield


@pytest.fixture
def client_of(db):
    """Return a function that gives an English-speaking client, signed in as an actor or not."""

    def client_of(actor=None):
        client = APIClient(headers={"Accept-Language": "en"})
        client.default_format = "json"
        if actor:
            client.force_login(actor.account)
        return client

    return client_of


@pytest.fixture
def rimay(db, tmp_path, monkeypatch):
    """Run a command in this process, which spares importing torch again. Return what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("community.site.prepare_site", lambda: None)

    def run(*arguments):
        call_command(*map(str, arguments), stdout=(output := io.StringIO()), stderr=output)
        return output.getvalue()

    return run


@pytest.fixture
def one_thread(monkeypatch):
    """A tiny model gains nothing from more."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def translator(model_cache):
    """A translator with random weights, which says that it writes the Puno variety."""

    def make(folder):
        (films.translator(folder, "t5") / TRANSLATOR).write_text('{"variety": "Puno"}')

    return made_once(model_cache.with_name("translator"), make)


@pytest.fixture(scope="session")
def migrated(model_cache):
    """An empty site's database, which takes six seconds to make."""
    (folder := model_cache.with_name("migrated")).mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        (site := Site(folder)).run("status")
        site.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return folder / "data/rimay.sqlite3"


@pytest.fixture
def site(request, tmp_path, migrated):
    """A site in its own processes, with no data."""
    site = Site(tmp_path, None if request.node.get_closest_marker("unmigrated") else migrated)
    yield site
    site.stop()
    if site.log.exists():
        print(site.log.read_text())


@pytest.fixture
def stack(tmp_path):
    """A site on PostgreSQL, Redis and SeaweedFS, as docker-compose.yml runs it."""
    (tmp_path / "stack").mkdir()
    stack = Stack(tmp_path / "stack")
    yield stack
    stack.stop()
    for log in stack.folder.glob("*.log"):
        print(log.name, log.read_text()[-5000:])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`-m database` chooses the tests for which DATABASE_URL makes a difference."""
    for item in items:
        uses_it = item.get_closest_marker("django_db") or "db" in item.fixturenames
        if uses_it and "site" not in item.fixturenames:
            item.add_marker("database")
        if item.path.stem in _ABOUT_MODELS:
            item.add_marker("models")
