"""Data from before a migration opens whole after it."""

import pytest

SECOND_SCHEMA = """
from uuid import uuid4
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
old = [("community", "0002_spelling_rules"), ("recordings", "0002_desk")]
rows = lambda name: apps.get_model(*name.split(".")).objects
(executor := MigrationExecutor(connection)).migrate(old)
apps = executor.loader.project_state(old).apps
language = rows("community.Language").create(code="qxp")
for name in ("huk", "iskay"):
    account = rows("community.Account").create(username=name)
    speaker = rows("community.Speaker").create(account=account)
    measures = dict(duration_ms=1000, voice_db=0, peak=0, sha256="same", uuid=uuid4())
    rows("recordings.Recording").create(language=language, speaker=speaker, **measures)
rows("community.Membership").create(language=language, account=account, role=3)
"""


@pytest.mark.unmigrated
def test_earlier_volunteers_stay_members_and_earlier_copies_are_marked(site):
    site.run("shell", "--no-imports", "-c", f"exec({SECOND_SCHEMA!r}, {{}})")
    assert site.status()["recordings"] == 2
    assert site.rows("SELECT role FROM community_membership ORDER BY account_id") == [(1,), (3,)]
    assert site.rows("SELECT is_copy FROM recordings_recording ORDER BY id") == [(0,), (1,)]
