import re
import subprocess
import sys

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Mailbox

from tests.data import ROOT
from tests.live import free_ports
from tests.stack import compose, program, services


def test_there_is_no_default_password():
    done = compose("config")
    assert done.returncode and "run deploy/make-env" in done.stderr


def test_every_service_is_checked_restarted_and_not_root_and_only_the_proxy_is_public():
    stages = re.findall(
        r"^FROM (\S+) AS (\S+)\n((?:.+\n)*)", (ROOT / "Dockerfile").read_text(), re.M
    )
    unprivileged = {name for _, name, body in stages if "USER 1000" in body}
    unprivileged |= {name for parent, name, _ in stages if parent in unprivileged}
    for name, service in services().items():
        assert service["healthcheck"]["test"] and service["restart"] == "unless-stopped", name
        assert service.get("user") or service["build"]["target"] in unprivileged, name
        assert name == "proxy" or all(e["host_ip"] == "127.0.0.1" for e in service.get("ports", []))
    assert services()["asr-gpu"]["profiles"] == ["gpu"]


def test_the_proxys_file_is_valid(tmp_path):
    environment = services()["proxy"]["environment"] | {"HOME": str(tmp_path)}
    command = [program("caddy"), "adapt", "--config", ROOT / "deploy/Caddyfile"]
    assert b'"web:8000"' in subprocess.check_output(command, env=environment)


def test_the_deployment_check_is_clean_without_any_library_of_the_models(site):
    site.env |= {key: value for key, value in services()["web"]["environment"].items() if value}
    del site.env["DATABASE_URL"]
    lacking = (
        "torch torchaudio transformers onnx onnxruntime huggingface_hub safetensors accelerate"
    )
    hide = f"import sys; sys.modules |= dict.fromkeys({lacking.split()}); import rimay.cli as c;"
    load = "c.main(); from rimay.celery import app; app.loader.import_default_modules()"
    site.command = [sys.executable, "-c", hide + load]
    check = "check", "--deploy", "--fail-level=WARNING"
    assert "no issues (1 silenced)" in site.run(*check).stdout
    site.env["EMAIL_URL"] = "smtp+tls://user:password@127.0.0.1:587"
    assert "no issues (0 silenced)" in site.run(*check).stdout


def test_mail_goes_to_the_server_that_is_named(site, tmp_path):
    server = Controller(Mailbox(tmp_path / "mail"), "127.0.0.1", *free_ports(1))
    site.env["EMAIL_URL"] = f"smtp://127.0.0.1:{server.port}"
    site.env["RIMAY_OPERATOR_EMAIL"] = "operator@example.org"
    server.start()
    try:
        site.run("sendtestemail", "--admins")
    finally:
        server.stop()
    (letter,) = (tmp_path / "mail/new").iterdir()
    assert "To: operator@example.org" in letter.read_text()
