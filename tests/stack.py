"""The services of docker-compose.yml, run without Docker: the same commands, on loopback."""

import json
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import psycopg

from tests.data import ROOT, needs
from tests.live import Site, eventually, free_ports

PATH = os.pathsep.join([f"{sys.prefix}/bin", f"{sys.prefix}/servers/bin", os.environ["PATH"]])
SERVERS = ("database", "redis", "store")
_SEAWEED = ("master.port", "volume.port", "filer.port")
_SEAWEED += tuple(f"{each}.grpc" for each in (*_SEAWEED, "s3.port"))


def program(name):
    needs(found := shutil.which(name, path=PATH), name)
    return found


def compose(*arguments, env_file=os.devnull):
    command = [program("docker-compose"), "--env-file", env_file, "--profile", "gpu", *arguments]
    return subprocess.run(command, cwd=ROOT, env={"PATH": PATH}, capture_output=True, text=True)


@cache
def services():
    with tempfile.NamedTemporaryFile() as env:
        subprocess.run([ROOT / "deploy/make-env", "rimay.test"], stdout=env, check=True)
        done = compose("config", "--format", "json", env_file=env.name)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


class Stack(Site):
    """`disk` is where the servers and the site keep their data."""

    def __init__(self, folder, disk=None):
        super().__init__(folder)
        # PostgreSQL will not run as root, and nobody else may enter pytest's folders.
        self.disk = Path(tempfile.mkdtemp(prefix="rimay-stack-", dir=disk))
        self.disk.chmod(0o755)
        ports = list(map(str, free_ports(4 + len(_SEAWEED))))
        self.ports = dict(zip(("8000", "5432", "6379", "8333", *_SEAWEED), ports, strict=True))
        self.url, self.running = f"http://127.0.0.1:{self.ports['8000']}", {}
        self.env |= self._environment("web") | {"RIMAY_URL": self.url, "PATH": PATH}
        self.env |= {"RIMAY_DATA": str(self.disk / "command"), "AWS_EC2_METADATA_DISABLED": "true"}

    def local(self, text):
        text = re.sub(r"(?<=@)(database|redis|store)(?=:)|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(r"\b(8000|5432|6379|8333)\b", lambda port: self.ports[port[0]], text)
        return text.replace("=/store", f"={self.disk}/store")

    def _environment(self, name):
        stated = services()[name].get("environment", {})
        return {key: self.local(value) for key, value in stated.items() if value is not None}

    def _options(self, name):
        (home := self.disk / name).mkdir(exist_ok=True)
        own = self._environment(name) if name in SERVERS else {"RIMAY_DATA": str(home)}
        options = {"cwd": home, "env": self.env | own}
        if name == "database" and os.geteuid() == 0:
            options["user"] = pwd.getpwnam("nobody").pw_uid
            os.chown(home, options["user"], -1)
        return options

    def _create_database(self, options):
        variables = options["env"]
        (options["cwd"] / "password").write_text(variables["POSTGRES_PASSWORD"])
        command = [program("initdb"), "-D", "data", "-U", variables["POSTGRES_USER"], "--no-sync"]
        command += ["-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "--locale=C.UTF-8"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
        single = [program("postgres"), "--single", "-F", "-D", "data", "postgres"]
        subprocess.run(single, input=b"CREATE DATABASE rimay", stdout=subprocess.DEVNULL, **options)

    def up(self, name, *more):
        options = self._options(name)
        first, *command = map(self.local, services()[name]["command"])
        if name == "database":
            if not (options["cwd"] / "data").exists():
                self._create_database(options)
            command += ["-D", "data", "-p", self.ports["5432"], "-h", "127.0.0.1", "-k", ""]
        command += ["--bind", "127.0.0.1"] * (name == "redis")
        command += [f"-{each}={self.ports[each]}" for each in _SEAWEED if name == "store"]
        with (self.folder / f"{name}.log" if name in SERVERS else self.log).open("a") as log:
            self.running[name] = subprocess.Popen(
                [program(first), *command, *more],
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log},
                start_new_session=True,
                **options,
            )

    def is_healthy(self, name):
        assert self.running[name].poll() is None, f"{name} has ended"
        _cmd, first, *check = map(self.local, services()[name]["healthcheck"]["test"])
        done = subprocess.run([program(first), *check], capture_output=True, **self._options(name))
        return done.returncode == 0

    def bring_up(self, *names):
        for name in (new := [each for each in names if each not in self.running]):
            self.up(name)
        for name in new:
            if name in (*SERVERS, "web"):
                eventually(lambda name=name: self.is_healthy(name), 120)
        return self

    def start(self, *more):
        self.bring_up(*SERVERS).bring_up("web", "worker", "beat", *more)
        self.setup_link = next(iter(re.findall(r"http\S+/setup/\S+", self.log.read_text())), None)
        return self

    def kill(self, name):
        process = self.running.pop(name)
        if name == "database":
            process.send_signal(signal.SIGQUIT)
        else:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def rows(self, query, *parameters):
        with psycopg.connect(self.env["DATABASE_URL"]) as database:
            cursor = database.execute(query.replace("?", "%s"), parameters or None)
            return cursor.fetchall() if cursor.description else []

    def stop(self):
        for name in reversed(list(self.running)):
            self.kill(name)
        shutil.rmtree(self.disk, ignore_errors=True)


if __name__ == "__main__":
    # Runs a command with a new PostgreSQL in DATABASE_URL.
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(Path(folder))
        try:
            stack.up("database", "--fsync=off")
            eventually(lambda: stack.is_healthy("database"))
            variables = os.environ | {"DATABASE_URL": stack.env["DATABASE_URL"]}
            sys.exit(subprocess.call(sys.argv[1:], env=variables))
        finally:
            stack.stop()
