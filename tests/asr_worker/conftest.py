import io

import pytest
from django.core.management import call_command


@pytest.fixture
def rimay(db, tmp_path, monkeypatch):
    """Run a command in this process, which spares importing torch again. Return what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("community.site.prepare_site", lambda: None)

    def run(*arguments):
        call_command(*map(str, arguments), stdout=(output := io.StringIO()), stderr=output)
        return output.getvalue()

    return run
