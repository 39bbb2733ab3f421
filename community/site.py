"""The site's languages, and commands that work on a new, empty data folder."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import translation

from community import prepared
from community.models import Language
from jobs.locks import alone

_KNOWN = {
    "qxp": {
        "name": "Punu qhichwa",
        "alphabet": "a ch chh ch' h i k kh k' l ll m n ñ p ph p' q qh q' r s sh t th t' u w y",
    }
}


@prepared.rows
def _stored(code: str) -> QuerySet[Language]:
    return Language.objects.filter(code=code)


def site_language(code: str = "") -> Language:
    """With no code, the site's first language."""
    code = code or settings.RIMAY_LANGUAGE
    for language in _stored(code):
        return language
    return Language.objects.get_or_create(code=code, defaults=_KNOWN.get(code, {"name": code}))[0]


def language_of(request: HttpRequest) -> Language:
    """Each further language has a host of its own, so that a phone keeps its work apart."""
    label = request.get_host().lower().partition(".")[0]
    return site_language(label if label in settings.RIMAY_MORE_LANGUAGES else "")


def address(site_url: str, code: str) -> str:
    if code == settings.RIMAY_LANGUAGE:
        return site_url
    return site_url.replace("://127.0.0.1", "://localhost").replace("://", f"://{code}.")


def other_languages(language: Language) -> dict[Language, str]:
    """Return the address of each."""
    codes = [settings.RIMAY_LANGUAGE, *settings.RIMAY_MORE_LANGUAGES]
    others = Language.objects.filter(code__in=codes).exclude(pk=language.pk).order_by("name")
    return {each: address(settings.RIMAY_URL, each.code) for each in others}


def prepare_site() -> None:
    """Create the database, or bring it up to date."""
    with alone("migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)


class SiteCommand(BaseCommand):
    """A command that needs the database."""

    requires_system_checks: Any = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        codes = [settings.RIMAY_LANGUAGE, *settings.RIMAY_MORE_LANGUAGES]
        parser.add_argument("--language", choices=codes, default=codes[0])
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        prepare_site()
        self.language = site_language(options.pop("language"))
        with translation.override("en"):
            return super().execute(*args, **options)
