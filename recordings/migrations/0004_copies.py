from typing import Any

from django.db import migrations, models


def mark_copies(apps: Any, schema_editor: Any) -> None:
    recordings = apps.get_model("recordings", "Recording").objects
    earlier = recordings.filter(pk__lt=models.OuterRef("pk"))
    for own, other in [
        ("sha256", "sha256"),
        ("sha256", "mp3_sha256"),
        ("mp3_sha256", "mp3_sha256"),
    ]:
        same = earlier.filter(**{other: models.OuterRef(own)})
        recordings.exclude(**{own: ""}).filter(models.Exists(same)).update(is_copy=True)


class Migration(migrations.Migration):
    dependencies = [("recordings", "0003_campaigns")]
    operations = [migrations.RunPython(mark_copies, migrations.RunPython.noop)]
