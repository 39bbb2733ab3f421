import re
import shutil
import subprocess
import sys
import sysconfig
import urllib.error
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from rimay.supervisor import ROLES
from tests.data import ROOT, TINY_MODEL
from tests.live import eventually, fetch


def processes(site):
    eventually(lambda: fetch(site.url))
    return psutil.Process(site.process.pid).children(recursive=True)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.unmigrated
def test_a_new_site_is_on_loopback_with_debug_off_and_its_own_secret(site):
    site.start()
    assert site.url.startswith("http://127.0.0.1:")
    assert b"Asumir la coordinaci" in fetch(site.setup_link)
    with pytest.raises(urllib.error.HTTPError) as missing:
        fetch(f"{site.url}/missing/")
    assert b"URLconf" not in missing.value.read()
    secret = site.folder / "data" / "secret_key"
    assert len(secret.read_text()) >= 50
    assert secret.stat().st_mode & 0o077 == secret.parent.stat().st_mode & 0o077 == 0
    assert "already running" in site.run("serve", "--port", "0", check=False).stderr


def test_a_dead_process_is_started_again_and_all_die_with_a_killed_supervisor(site):
    site.start()
    for process in processes(site):
        process.kill()
    assert fetch(site.url)

    def running():
        with suppress(psutil.Error):
            return {each.name() for each in processes(site)} >= set(ROLES)

    eventually(running)
    children = processes(site)
    site.process.kill()
    eventually(lambda: all(map(is_gone, children)), 15)


def test_the_demo_leaves_nothing_behind(site, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("tmp")
    site.env["TMPDIR"] = str(scratch)
    site.start("demo")
    assert fetch(site.url).count(b'formaction="/demo/') == 4
    site.stop()
    assert not list(scratch.glob("rimay-demo-*"))
    assert site.status()["prompts"] == 0


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def installed(environment, wanted):
    """Return the files of a new environment that has only Rimay of its own."""
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    # The libraries are borrowed from this environment. Its own link to the checkout is not.
    libraries = Path(sysconfig.get_path("purelib", vars={"base": str(environment)}))
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(environment / "bin/python", "-m", "pip", "install", *options, wanted)
    return {each.relative_to(libraries) for each in libraries.rglob("*")}


def test_a_wheel_and_git_install_the_same_site_which_serves_outside_the_checkout(site, tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]):
        run("git", *arguments, cwd=source)
    run(sys.executable, "-m", "build", "--no-isolation", source, "--outdir", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert installed(environment, wheel) == installed(tmp_path / "git", f"git+{source.as_uri()}")
    shutil.rmtree(source)

    site.command, site.env["RIMAY_ASR_MODEL"] = [environment / "bin/rimay"], str(TINY_MODEL)
    where = site.run("shell", "--no-imports", "-c", "import speech; print(speech.__file__)")
    assert where.stdout.startswith(str(environment))
    home = fetch(site.start().url).decode()
    assert "Dale tu voz" in home
    assert b"--wool" in fetch(site.url + re.search(r'href="(/static/rimay\.\w+\.css)"', home)[1])
    site.wait_for_model()
