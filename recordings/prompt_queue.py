"""Which prompts a speaker gets next."""

import random
from collections.abc import Collection

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from community import caching
from community.models import Language, Speaker
from recordings.models import DISCARDED, Kind, Prompt, Recording, Skip
from speech import split_plans
from speech.leaks import TRAIN

# A batch is drawn from this many, so that a classroom does not read the same ten sentences.
_DRAWN_FROM = 150


def offered(language: Language) -> QuerySet[Prompt]:
    return Prompt.objects.filter(language=language, is_retired=False, is_listed=True)


def planned_split(language: Language, speaker: Speaker) -> str:
    if not speaker.split:
        own = Speaker.objects.filter(imported_as="").exclude(split="")
        read = Recording.objects.filter(language=language, kind=Kind.SENTENCE, source=None)
        held_out = own.exclude(split=TRAIN)
        usable = read.filter(speaker__in=held_out, prompt__split=F("speaker__split"))
        # Someone who was added with no connection has begun on the phone's spare sentences.
        own_takes = read.filter(speaker=speaker).order_by("created_at")
        begun = own_takes.values_list("prompt__split", flat=True).first()
        clips = caching.totals(
            f"read-{language.code}",
            lambda: dict(
                usable.values_list("speaker__split").annotate(Count("pk")), all=read.count()
            ),
        )
        total, voices = clips.pop("all"), dict(own.values_list("split").annotate(Count("pk")))
        split = begun or split_plans.split_for_newcomer(voices, clips, total)
        Speaker.objects.filter(pk=speaker.pk, split="").update(split=split)
        speaker.refresh_from_db(fields=["split"])
    return speaker.split


def _least_recorded(prompts: QuerySet[Prompt], count: int) -> list[int]:
    drawn = list(
        prompts.order_by("takes", "key").values_list("takes", "pk")[: max(count, _DRAWN_FROM)]
    )
    drawn.sort(key=lambda candidate: (candidate[0], random.random()))
    return [pk for _, pk in drawn[:count]]


def next_prompts(
    language: Language,
    speaker: Speaker | None,
    kind: str,
    count: int,
    exclude: Collection[int] = (),
    by_ear: bool = False,
) -> list[Prompt]:
    """Return prompts that the speaker has no standing take of, or some for anyone who is new.

    Sentences of their own split come first, and within a split the least recorded. Someone who goes
    by ear gets only prompts with a spoken version, whose id each prompt has as `spoken_id`.
    """
    takes = Recording.objects.filter(speaker=speaker, prompt=OuterRef("pk"))
    open_to_them = (
        offered(language)
        .filter(kind=kind)
        .exclude(pk__in=exclude)
        .exclude(Exists(takes.exclude(state=Recording.State.REJECTED)))
    )
    if speaker.by_ear if speaker else by_ear:
        open_to_them = open_to_them.exclude(spoken=None)
    skips = Skip.objects.filter(speaker=speaker, prompt=OuterRef("pk"))
    plan = planned_split(language, speaker) if speaker and kind == Kind.SENTENCE else TRAIN
    chosen: list[int] = []
    for split in (*split_plans.READING_ORDER[plan], ""):
        if len(chosen) < count:
            fresh = open_to_them.filter(split=split).exclude(Exists(skips))
            chosen += _least_recorded(fresh, count - len(chosen))
    if not chosen and speaker:
        skipped = open_to_them.filter(skip__speaker=speaker, skip__reported=False)
        chosen = list(skipped.order_by("skip__skipped_at").values_list("pk", flat=True)[:count])
    prompts = Prompt.objects.annotate(spoken_id=F("spoken")).in_bulk(chosen)
    return [prompts[pk] for pk in chosen]


def skip(speaker: Speaker, prompt: Prompt, reported: bool = False) -> None:
    defaults = {"reported": True} if reported else {}
    Skip.objects.update_or_create(speaker=speaker, prompt=prompt, defaults=defaults)


def recount_takes(prompts: QuerySet[Prompt]) -> None:
    standing = Recording.objects.filter(prompt=OuterRef("pk")).exclude(state__in=DISCARDED)
    number = standing.values("prompt").annotate(number=Count("pk")).values("number")
    prompts.update(takes=Coalesce(Subquery(number), 0))
