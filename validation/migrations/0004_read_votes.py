from typing import Any

from django.db import migrations
from django.db.models import Count


def count_votes(apps: Any, schema_editor: Any) -> None:
    votes = apps.get_model("validation", "Vote").objects.filter(segment__text_state="read")
    members = apps.get_model("community", "Membership").objects
    totals = votes.values_list("voter", "segment__recording__language").annotate(Count("pk"))
    for account, language, number in totals:
        members.filter(account=account, language=language).update(read_votes=number)


class Migration(migrations.Migration):
    dependencies = [("validation", "0003_campaigns"), ("community", "0006_queues")]
    operations = [migrations.RunPython(count_votes, migrations.RunPython.noop)]
