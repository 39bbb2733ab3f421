import hashlib
import json
import os
import subprocess
import threading

import pytest

from community.models import Role
from tests import sounds
from tests.crowd import Person, enlist
from tests.live import Site, fetch

FILL = """
import io
from community.site import prepare_site
prepare_site()
from campaigns import certificates, vouchers
from recordings import spoken
from releases.building import build_release
from tests import factories as make, pdfs, sounds
from validation import privacy
chief, campaign = make.coordinator(), make.campaign(budget=9, pay_reading="1.50")
campaign.backers.create(signs=False, name="Ñusta", png=pdfs.logo())
make.finisher(campaign)
certificates.issue(chief, campaign), vouchers.issue(chief, campaign)
spoken.replace(chief, io.BytesIO(sounds.encoded(sounds.voice())), screen="read")
for number in range(4):
    who = make.actor()
    make.speaker(who, place="Azángaro", age="twenties")
    for text in ("Ñawi", "nawi", "Zapallu"):
        make.publishable(make.recording(who, make.prompt(f"{text} {number * 7919:x} t'anta.")))
    segment = make.cleared(who, seconds=2)
    make.gold(segment, "huk ñan", draft=make.silver(segment, "huk nan") if number % 2 else None)
segment.recording.private_spans.create(start_ms=0, end_ms=600)
privacy.silencing.note_change(segment.recording)
make.answer(seconds=70)
build_release(chief.language)
make.publishable(make.answer())
"""
EVERY_ROW = """
import sys
from rimay.backups import rows
rows.write(sys.stdout)
"""


def shell(site, code):
    return site.run("shell", "--no-imports", "-c", f"exec({code!r}, {{}})").stdout


def rows_of(site):
    return [json.loads(line) for line in shell(site, EVERY_ROW).splitlines()]


def next_release(site):
    assert "Built Release 2.0" in site.run("release", "--output", site.folder / "out").stdout
    files = (site.folder / "out").iterdir()
    return {each.name: hashlib.sha256(each.read_bytes()).hexdigest() for each in files}


def another(tmp_path, name):
    (tmp_path / name).mkdir()
    return Site(tmp_path / name)


def test_a_site_moves_to_postgresql_and_s3_and_back_and_builds_the_same_release(
    site, stack, tmp_path
):
    shell(site, FILL)
    before = rows_of(site)
    site.run("backup", first := tmp_path / "first.tar")
    assert first.stat().st_mode & 0o077 == 0
    stack.bring_up("database", "redis")
    threading.Timer(4, stack.up, ["store"]).start()  # The restore must wait for it.
    assert "match their checksums" in stack.run("restore", first).stdout
    assert "restore into an empty" in stack.run("restore", first, check=False).stderr

    home = another(tmp_path, "home")
    with subprocess.Popen([*stack.command, "backup", "-"], env=stack.env, stdout=-1) as piped:
        subprocess.run(
            [*home.command, "restore", "-"], env=home.env, stdin=piped.stdout, check=True
        )
    assert rows_of(home) == before
    assert (home.folder / "data/secret_key").read_text() == stack.env["RIMAY_SECRET_KEY"]
    assert next_release(site) == next_release(stack) == next_release(home)

    stack.bring_up("web")
    _, (chief,) = enlist(stack, [Role.COORDINATOR])
    ((uuid, sha256),) = stack.rows("SELECT uuid, mp3_sha256 FROM recordings_recording LIMIT 1")
    assert (
        hashlib.sha256(chief.once("GET", f"/api/recordings/{uuid}/audio/")[1]).hexdigest() == sha256
    )
    assert (
        fetch(f"{stack.url}/downloads/2/SHA256SUMS")
        == (site.folder / "out/SHA256SUMS").read_bytes()
    )
    newest = "from tests import factories as f; print(f.prompt('Musuq.').pk)"
    assert int(shell(stack, newest)) > 1_000_000


def test_a_backup_of_a_live_site_is_whole_and_a_deleted_voice_does_not_return(site, tmp_path):
    prompts, (person, leaver) = enlist(site.start(), [Role.VOLUNTEER] * 2, 1)

    def send(who):
        take = who.take(prompts["question"][0], sounds.encoded(sounds.voice()))
        assert who.until_answered(*take)[0] == 201
        return take

    def come_and_go():
        passing = [send(person)[1] for _ in range(10)]
        while not is_over.is_set():
            passing.append(send(person)[1])
            person.until_answered("DELETE", passing.pop(0))

    kept, withdrawn, is_over = send(leaver), send(leaver), threading.Event()
    (busy := threading.Thread(target=come_and_go)).start()
    try:
        site.run("backup", backup := tmp_path / "live.tar")
    finally:
        is_over.set()
        busy.join()
    assert another(tmp_path, "elsewhere").run("restore", backup).stderr == ""
    assert leaver.until_answered("DELETE", withdrawn[1])[0] == 204
    site.stop()
    for file in (site.folder / "data").glob("rimay.sqlite3*"):
        file.unlink()

    assert "deleted after the backup, and stay so" in site.run("restore", backup).stdout
    again = Person(site.start().url, 0, "", leaver.speaker)
    again.headers = leaver.headers
    assert [again.until_answered(*each)[0] for each in (kept, withdrawn)] == [200, 410]
    assert not list((site.folder / "data/files/originals").rglob(withdrawn[1].split("/")[3] + "*"))


@pytest.fixture
def small(site):
    shell(site, "from community.site import prepare_site; prepare_site()\n"
          "from tests import factories; factories.recording()")  # fmt: skip
    return site


def test_a_damaged_backup_is_refused_and_a_damaged_file_is_named(small, tmp_path):
    small.run("backup", backup := tmp_path / "a.tar")
    assert "whole, with 2 files" in small.run("verify", backup).stdout
    whole, empty = backup.read_bytes(), another(tmp_path, "empty")
    for damaged in (whole[:9000], whole[:9000] + b"!" + whole[9001:], os.urandom(9000)):
        backup.write_bytes(damaged)
        assert "not a whole Rimay backup" in empty.run("restore", backup, check=False).stderr
    backup.write_bytes(whole)
    empty.run("restore", backup)

    (mp3,), (original,) = (
        (small.folder / "data/files").glob(f"{e}/*/*") for e in ("mp3", "originals")
    )
    mp3.write_bytes(b"other"), original.rename(original.with_name("stray"))
    said = small.run("verify", check=False).stderr
    for words in (f"{mp3.name} has changed", f"{original.name} is missing", "stray belongs to no"):
        assert words in said
    assert "the rest are backed up" in small.run("backup", backup, check=False).stderr


OF_AN_EARLIER_RIMAY = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from rimay.backups import archive, inventory, rows
from tests import factories as make
from recordings.models import Recording
make._numbers = iter(range(100, 200))
make.votes(Recording.objects.get(), True)
old = {"community": "0005_production", "recordings": "0005_production"}
earlier = {"validation": "0003_campaigns", "releases": "0002_desk"}
earlier |= {"asr_worker": "0003_training_runs"}
inventory._NAMED_IN = inventory._NAMED_IN[:2]
old = list((dict(rows.migrations()) | old | earlier).items())
for step in old:
    MigrationExecutor(connection).migrate([step])
rows.migrations = lambda: old
with open("old.tar", "wb") as file:
    archive.write(file, int)
"""


def test_a_backup_of_an_earlier_schema_is_restored_and_migrated(small, tmp_path):
    shell(small, OF_AN_EARLIER_RIMAY)
    (later := another(tmp_path, "later")).run("restore", small.folder / "old.tar")
    assert later.rows("SELECT read_votes FROM community_membership ORDER BY id") == [(0,), (1,)]
