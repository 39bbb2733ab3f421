from typing import Any

from django.db import migrations


def enrol(apps: Any, schema_editor: Any) -> None:
    """A volunteer had no row, and was one in every language."""
    accounts, languages, members = (
        apps.get_model("community", name).objects for name in ("Account", "Language", "Membership")
    )
    for language in languages.all():
        known = members.filter(language=language).values("account")
        for account in accounts.exclude(pk__in=known):
            members.create(account=account, language=language, role=1)


class Migration(migrations.Migration):
    dependencies = [("community", "0003_campaigns")]
    operations = [migrations.RunPython(enrol, migrations.RunPython.noop)]
