"""From the database to a manifest's clips. Whatever is not copied here cannot leak."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from community.models import Speaker
from recordings.models import Kind, Prompt, Recording, Segment
from releases.manifest import Clip, Part, Silver
from speech.spelling import bare, sentence_key
from validation.models import Report, Transcript

# Fewer speakers than this with one age, gender and place could be told apart in a village.
SMALLEST_GROUP = 5
_BATCH = 2000


def _voices(recordings: QuerySet[Recording]) -> dict[int, dict[str, Any]]:
    speakers = list(Speaker.objects.filter(pk__in=recordings.values("speaker")).order_by("pk"))
    places: dict[str, str] = {}
    traits = {
        each.pk: (each.age, each.gender, places.setdefault(bare(each.place), each.place))
        for each in speakers
    }
    sizes = Counter(traits.values())
    voices = {}
    for each in speakers:
        age, gender, place = (
            traits[each.pk] if sizes[traits[each.pk]] >= SMALLEST_GROUP else [""] * 3
        )
        voices[each.pk] = {
            "client_id": each.client_id,
            "age": age,
            "gender": gender,
            "place": place,
        }
    return voices


def _prompts(recordings: QuerySet[Recording]) -> dict[int | None, dict[str, Any]]:
    used = Prompt.objects.filter(pk__in=recordings.values("prompt"))
    prompts: dict[int | None, dict[str, Any]] = {
        pk: {"prompt_id": pk, "domain": domain, "source": source, "prompt_reports": []}
        for pk, domain, source in [*used.values_list("pk", "domain", "source"), (None, "", "")]
    }
    standing = Report.objects.filter(prompt__isnull=False).exclude(state=Report.State.DISMISSED)
    for pk, reason in standing.order_by("pk").values_list("prompt", "reason"):
        if pk in prompts:
            prompts[pk]["prompt_reports"].append(reason)
    return prompts


def _part(segment: Any, revisions: dict[str, Transcript]) -> Part:
    gold, proposed, silver = (revisions.get(kind) for kind in ("gold", "proposed", "silver"))
    return Part(
        start_ms=segment.start_ms,
        end_ms=segment.end_ms,
        gold=gold.text if gold else None,
        is_edited=bool(gold and proposed and gold.text != proposed.text),
        silver=Silver(silver.text, silver.model, silver.confidence, silver.words)
        if silver
        else None,
    )


def gather(recordings: QuerySet[Recording]) -> Iterator[Clip]:
    """Yield clips in the order of their ids, a batch at a time, holding no lock in between."""
    voices, prompts, after = _voices(recordings), _prompts(recordings), 0
    columns = ("pk", "kind", "mp3", "duration_ms", "speaker", "prompt", "prompt_text")
    ordered = recordings.order_by("pk").values_list(*columns, named=True)
    while batch := list(ordered.filter(pk__gt=after)[:_BATCH]):
        first, after = batch[0].pk, batch[-1].pk
        segments = defaultdict(list)
        spans = Segment.objects.filter(recording__gte=first, recording__lte=after)
        fields = ("pk", "recording", "start_ms", "end_ms", "up_votes", "down_votes")
        for segment in spans.order_by("start_ms").values_list(*fields, named=True):
            segments[segment.recording].append(segment)
        latest: defaultdict[int, dict[str, Transcript]] = defaultdict(dict)
        for revision in Transcript.objects.filter(segment__in=spans).order_by("pk"):
            latest[revision.segment_id][revision.kind] = revision

        for row in batch:
            # A recording that became publishable since the first query waits for the next release.
            if row.speaker in voices and row.prompt in prompts:
                own, is_read = segments[row.pk], row.kind == Kind.SENTENCE
                yield Clip(
                    id=row.pk,
                    kind=row.kind,
                    stored_as=row.mp3,
                    duration_ms=row.duration_ms,
                    prompt=row.prompt_text,
                    sentence_id=sentence_key(row.prompt_text) if is_read else "",
                    up_votes=min(segment.up_votes for segment in own),
                    down_votes=max(segment.down_votes for segment in own),
                    parts=[] if is_read else [_part(each, latest[each.pk]) for each in own],
                    **voices[row.speaker],
                    **prompts[row.prompt],
                )
