"""The site's language, and commands that work on a new, empty data folder."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import translation
from filelock import FileLock

from community.models import Language

_KNOWN = {
    "qxp": {
        "name": "Punu qhichwa",
        "alphabet": "a ch chh ch' h i k kh k' l ll m n ñ p ph p' q qh q' r s sh t th t' u w y",
    }
}


def site_language() -> Language:
    code = settings.RIMAY_LANGUAGE
    return Language.objects.get_or_create(code=code, defaults=_KNOWN.get(code, {"name": code}))[0]


def prepare_site() -> None:
    """Create the database, or bring it up to date."""
    with FileLock(settings.RIMAY_DATA / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)


class SiteCommand(BaseCommand):
    """A command that needs the database."""

    requires_system_checks: Any = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        prepare_site()
        with translation.override("en"):
            return super().execute(*args, **options)
