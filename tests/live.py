"""The real `rimay` command, in processes of its own."""

import json
import os
import random
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, suppress


def eventually(condition, seconds=60):
    """Asking must not take the processor from what is awaited."""
    deadline = (asked := time.monotonic()) + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(min(max(time.monotonic() - asked, 0.2), 2))
        asked = time.monotonic()
    return result


def free_ports(count):
    """Below those that the system hands out, which a client could take while a server restarts."""
    found = []
    while len(found) < count:
        port = random.SystemRandom().randrange(10_000, 22_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            found += [port] * (port not in found)
    return found


def fetch(url):
    with urllib.request.urlopen(url, timeout=60) as response:
        return response.read()


class Site:
    def __init__(self, folder, database=None):
        """`database` is a migrated SQLite file to start from."""
        if database:
            (folder / "data").mkdir(mode=0o700)
            shutil.copy(database, folder / "data")
        self.folder = folder
        self.command = [sys.executable, "-m", "rimay"]
        self.process = None
        self.log = folder / "site.log"
        left_out = (
            "DJANGO_SETTINGS_MODULE",
            "DATABASE_URL",
            "REDIS_URL",
            "S3_URL",
            "RIMAY_",
            "PYTHONPATH",
        )
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith(left_out)
        }
        self.env |= {
            "RIMAY_DATA": str(folder / "data"),
            "RIMAY_MODEL_CACHE": os.environ.get("RIMAY_MODEL_CACHE", str(folder / "models")),
            "RIMAY_ASR_MODEL": "./none",
        }

    def run(self, *arguments, check=True):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def status(self):
        return json.loads(self.run("status", "--json").stdout)

    def rows(self, query, *parameters):
        """Read, or change, the site's database."""
        with (
            closing(
                sqlite3.connect(f"{self.env['RIMAY_DATA']}/rimay.sqlite3", timeout=30)
            ) as database,
            database,
        ):
            return database.execute(query, parameters).fetchall()

    def wait_for_model(self):
        ready = "SELECT 1 FROM asr_worker_draftingmodel WHERE is_current AND state = 'ready'"
        eventually(lambda: self.rows(ready), 120)

    def wait_for_drafts(self):
        undrafted = "recordings_segment WHERE text_state = 'missing' AND drafted_with = ''"
        eventually(lambda: not self.rows(f"SELECT 1 FROM {undrafted}"), 400)

    def give_role(self, username, role):
        self.rows(
            "REPLACE INTO community_membership (account_id, language_id, role)"
            " SELECT id, 1, ? FROM community_account WHERE username = ?",
            int(role),
            username,
        )

    def start(self, command="serve", port=0):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, command, "--port", str(port)],
                env=self.env,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        eventually(lambda: "Ctrl-C" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.url = re.search(r"(https?://\S+)/ ?", self.log.read_text())[1]
        self.setup_link = next(
            iter(re.findall(r"http://\S+/setup/\S+", self.log.read_text())), None
        )
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)
