"""Which prompts a speaker gets next."""

import random
from collections.abc import Collection

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from community.models import Language, Speaker
from recordings.models import DISCARDED, Prompt, Recording, Skip

# A batch is drawn from this many, so that a classroom does not read the same ten sentences.
_DRAWN_FROM = 150


def next_prompts(
    language: Language, speaker: Speaker, kind: str, count: int, exclude: Collection[int] = ()
) -> list[Prompt]:
    """Return the least recorded prompts, without those that the speaker has a standing take of."""
    takes = Recording.objects.filter(speaker=speaker, prompt=OuterRef("pk"))
    open_to_them = (
        Prompt.objects.filter(language=language, kind=kind, is_retired=False)
        .exclude(pk__in=exclude)
        .exclude(Exists(takes.exclude(state=Recording.State.REJECTED)))
    )
    skips = Skip.objects.filter(speaker=speaker, prompt=OuterRef("pk"))
    fresh = open_to_them.exclude(Exists(skips)).order_by("takes", "key")
    drawn = list(fresh.values_list("takes", "pk")[: max(count, _DRAWN_FROM)])
    drawn.sort(key=lambda candidate: (candidate[0], random.random()))
    chosen = [pk for _, pk in drawn[:count]]
    if chosen:
        return sorted(Prompt.objects.filter(pk__in=chosen), key=lambda each: chosen.index(each.pk))
    skipped = open_to_them.filter(skip__speaker=speaker).exclude(
        Exists(skips.filter(reported=True))
    )
    return list(skipped.order_by("skip__skipped_at")[:count])


def skip(speaker: Speaker, prompt: Prompt, reported: bool = False) -> None:
    defaults = {"reported": True} if reported else {}
    Skip.objects.update_or_create(speaker=speaker, prompt=prompt, defaults=defaults)


def recount_takes(prompts: QuerySet[Prompt]) -> None:
    standing = Recording.objects.filter(prompt=OuterRef("pk")).exclude(state__in=DISCARDED)
    number = standing.values("prompt").annotate(number=Count("pk")).values("number")
    prompts.update(takes=Coalesce(Subquery(number), 0))
