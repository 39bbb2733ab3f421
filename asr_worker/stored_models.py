"""Models that the site has trained. They live in its file store, which every worker can reach."""

import shutil
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from asr_worker.engine import sources
from asr_worker.models import DraftingModel

# The operator's models, and those of the site's own that have not expired.
AVAILABLE = Q(files__isnull=True) | ~Q(files={})


def store(folder: Path) -> DraftingModel:
    files = {}
    for file in folder.iterdir():
        default_storage.delete(path := f"models/{folder.name}/{file.name}")
        with file.open("rb") as content:
            files[file.name] = default_storage.save(path, File(content))
    version = sources.locate(str(folder), settings.RIMAY_MODEL_CACHE).version
    found = {"files": files, "version": version}
    return DraftingModel.objects.update_or_create(name=folder.name, defaults=found)[0]


def located(model: DraftingModel, within: Path) -> str:
    """Return the name that the engine knows a model by. A stored one is copied here first."""
    if (files := model.files) is None:
        return model.name

    def fetch(folder: Path) -> None:
        folder.mkdir()
        for name, path in files.items():
            with default_storage.open(path) as stored, (folder / name).open("wb") as copy:
                shutil.copyfileobj(stored, copy)

    with sources.explained(model.name):
        return str(sources.made_once(within / model.name, fetch))


def for_drafting(model: DraftingModel) -> str:
    """A worker keeps a copy of one model only."""
    copies = settings.RIMAY_DATA / "drafting-model"
    for other in set(copies.glob("*")) - {copies / str(model.pk)}:
        shutil.rmtree(other, ignore_errors=True)
    return located(model, copies / str(model.pk))


def expire() -> None:
    """Keep the drafting model, the one that it replaced, and the newest."""
    stored = DraftingModel.objects.filter(files__isnull=False).exclude(files={})
    with transaction.atomic():
        current = DraftingModel.objects.select_for_update().filter(is_current=True)
        kept = [pk for pair in current.values_list("pk", "replaced") for pk in pair]
        expired = [each for each in stored.order_by("-pk")[1:] if each.pk not in kept]
        stored.filter(pk__in=[each.pk for each in expired]).update(files={})
    for model in expired:
        for path in (model.files or {}).values():
            default_storage.delete(path)
        export = sources.export_folder(model.version, settings.RIMAY_MODEL_CACHE)
        shutil.rmtree(export, ignore_errors=True)
