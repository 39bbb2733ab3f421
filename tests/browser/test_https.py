import re
import shutil
import socket
import subprocess

from tests.browser import steps
from tests.data import ROOT, needs
from tests.live import eventually, free_ports


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_manuals_caddyfile_gives_a_phone_its_microphone(site, phones, tmp_path):
    needs(shutil.which("caddy"), "caddy")
    inner, outer = free_ports(2)
    manual = re.search(r"```caddyfile\n(.*?)```", (ROOT / "docs/operators.md").read_text(), re.S)[1]
    local = ["admin off", "local_certs", "skip_install_trust", "auto_https disable_redirects"]
    local += ["default_bind 127.0.0.1", f"storage file_system {tmp_path / 'caddy'}"]
    (tmp_path / "Caddyfile").write_text(
        "\n".join(["{", *local, "}", manual])
        .replace("rimay.example.org", f"rimay.test:{outer}")
        .replace(":8000", f":{inner}")
    )
    (tmp_path / "prompts.txt").write_text("Allin p'unchaw.")
    site.env["RIMAY_URL"] = f"https://rimay.test:{outer}"
    site.run("import_prompts", "prompts.txt")
    site.start(port=inner)
    site.flags = ["--host-resolver-rules=MAP rimay.test 127.0.0.1", "--ignore-certificate-errors"]
    environment = site.env | {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    with subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=environment) as caddy:
        try:
            eventually(
                lambda: is_open(outer) and list(tmp_path.glob("caddy/certificates/*/*/*.json"))
            )
            page = steps.ready_to_record(phones, site, "karu")
            steps.record(page, 1)
            steps.all_sent(page)
            steps.is_kept_for_offline(page)
            assert all(cookie["secure"] for cookie in page.context.cookies())
            home = page.goto("/")
            assert "max-age" in home.headers["strict-transport-security"]
        finally:
            caddy.terminate()
    assert site.status()["recordings"] == 1
