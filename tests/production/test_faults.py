"""Uploads with their votes, drafts and release, while things break at random."""

import errno
import hashlib
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from uuid import UUID

import psutil
import pytest

from community.models import Role
from tests import sounds
from tests.crowd import enlist
from tests.data import TINY_MODEL, needs, size
from tests.live import Site, eventually
from tests.stack import SERVERS, Stack

UPLOADS, PHONES, LISTENERS = size(120, 1000), 4, 2
LONG_AGO = "2020-01-01 00:00:00"


@pytest.fixture
def disk():
    """A small disk of the test's own, to fill."""
    with tempfile.TemporaryDirectory(prefix="rimay-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=600m,mode=755", "tmpfs", folder]
        needs(subprocess.run(mount).returncode == 0, "the right to mount a disk")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    """Keep it full for a while, whatever is freed meanwhile."""
    end = time.monotonic() + 2
    with (disk / "filler").open("wb", buffering=0) as filler:
        while time.monotonic() < end:
            try:
                filler.write(bytes(min(max(shutil.disk_usage(disk).free, 4096), 2**24)))
            except OSError as error:
                assert error.errno == errno.ENOSPC
                time.sleep(0.02)
    (disk / "filler").unlink()


class Embedded:
    PARTS = ("web", "worker+trainer", "asr")

    def __init__(self, folder, disk):
        self.site = Site(folder)
        self.site.env["RIMAY_DATA"] = str(disk / "data")

    def start(self):
        self.site.start()

    def kill(self, role):
        def running():
            children = psutil.Process(self.site.process.pid).children(recursive=True)
            with suppress(psutil.Error):
                return [each for each in children if each.name() == role]

        os.killpg(os.getpgid(eventually(running)[0].pid), signal.SIGKILL)

    def mend(self):
        assert self.site.process.poll() is None


class Scaled:
    PARTS = ("web", "worker", "asr", *SERVERS)

    def __init__(self, folder, disk):
        self.site = Stack(folder, disk)

    def start(self):
        self.site.start("asr")

    def kill(self, name):
        self.site.kill(name)
        time.sleep(1)
        self.site.up(name)

    def mend(self):
        """As `restart: unless-stopped` does."""
        for name, process in list(self.site.running.items()):
            if process.poll() is not None:
                self.site.up(name)


@pytest.fixture(params=[Embedded, Scaled])
def mode(request, tmp_path, disk):
    mode = request.param(tmp_path, disk)
    mode.site.env["RIMAY_ASR_MODEL"] = str(TINY_MODEL)
    yield mode
    mode.site.stop()
    print(mode.site.log.read_text()[-20_000:])


def let_time_pass(site, states):
    """Bring forward the ends of waits that last minutes, and which tests/jobs checks."""
    with suppress(Exception):  # The database may be away.
        site.rows(f"UPDATE jobs_job SET due_at = ? WHERE state IN ({states})", LONG_AGO)


def test_all_that_was_acknowledged_is_there_once_and_every_job_finishes(mode, disk):
    site, chance = mode.site, random.Random(int(os.environ.get("RIMAY_TEST_SEED", 1)))
    mode.start()
    roles = [Role.VOLUNTEER] * PHONES + [Role.VALIDATOR] * LISTENERS + [Role.COORDINATOR]
    prompts, people = enlist(site, roles, UPLOADS // PHONES)
    takes, votes = {}, set()

    def record(phone):
        for number in range(UPLOADS // PHONES):
            audio = sounds.encoded(sounds.voice(0.5))
            prompt = prompts["sentence" if number % 2 else "question"][number]
            status, stored = phone.until_answered(*phone.take(prompt, audio))
            assert status in (200, 201), stored
            takes[UUID(stored["id"])] = hashlib.sha256(audio).hexdigest()

    def listen(person):
        while not is_over:
            _, clips = person.until_answered("POST", "/api/listening/next/", {"count": 20})
            time.sleep(0.5 * (len(clips) < 20))
            for clip in clips:
                vote = "POST", f"/api/segments/{clip['id']}/vote/", {"yes": True}
                assert person.until_answered(*vote)[0] == 204
                votes.add((clip["id"], person.account))

    def publish():
        # The web process ends if it starts while the store is away, and must be started again.
        eventually(
            lambda: mode.mend() or people[-1].once("POST", "/manage/release/")[0] == 302, 180
        )

    def count(rows):
        mode.mend()
        assert not any(each.done() and each.result() for each in running)
        with suppress(Exception):
            return site.rows(f"SELECT count(*) FROM {rows}")[0][0]

    def settled(*queries):
        time.sleep(1)
        let_time_pass(site, "'queued'")
        return all(count(each) == 0 for each in queries)

    faults, is_over = [*mode.PARTS, "disk", "disk"], False
    chance.shuffle(faults)
    with ThreadPoolExecutor(len(people)) as pool:
        running = [pool.submit(record, each) for each in people[:PHONES]]
        running += [pool.submit(listen, each) for each in people[PHONES:-1]]
        try:
            moments = sorted(chance.sample(range(UPLOADS // 20, UPLOADS * 19 // 20), len(faults)))
            for moment, fault in zip(moments, faults, strict=True):
                eventually(
                    lambda m=moment: count("jobs_loosefile") is not None and len(takes) >= m, 200
                )
                if moment > UPLOADS / 2:
                    publish()
                time.sleep(chance.random() / 2)
                fill(disk) if fault == "disk" else mode.kill(fault)
                mode.mend()
            eventually(lambda: count("recordings_recording") == len(takes) == UPLOADS, 200)
            publish()
            time.sleep(chance.random())
            mode.kill(mode.PARTS[1])
            let_time_pass(site, "'running'")
            unfinished = "jobs_job WHERE state != 'done' AND kind != 'drafting'"
            undrafted = "recordings_segment WHERE text_state = 'missing' AND drafted_with = ''"
            undecided = "recordings_recording WHERE state != 'accepted'"
            eventually(lambda: settled(unfinished, undrafted, undecided), 300)
        finally:
            is_over = True
    assert [each.result() for each in running] == [None] * len(running)
    publish()
    site.rows("UPDATE jobs_loosefile SET created_at = ?", LONG_AGO)
    eventually(lambda: settled("jobs_loosefile", "jobs_job WHERE state != 'done'"), 120)

    stored = site.rows("SELECT uuid, sha256 FROM recordings_recording")
    assert sorted((UUID(str(uuid)), sha256) for uuid, sha256 in stored) == sorted(takes.items())
    cast = site.rows("SELECT segment_id, voter_id FROM validation_vote")
    checks = site.rows("SELECT segment_id, listener_id FROM validation_check WHERE yes")
    assert sorted(cast + checks) == sorted(votes)
    assert site.rows("SELECT sum(up_votes) FROM recordings_segment") == [(len(cast),)]
    drafts = site.rows("SELECT count(*), count(DISTINCT segment_id) FROM validation_transcript")
    assert drafts == [(UPLOADS // 2, UPLOADS // 2)]
    assert (
        people[0].until_answered("GET", "/api/releases/")[1][0]["statistics"]["all"]["clips"]
        == UPLOADS
    )
    assert site.run("verify").stderr == ""
