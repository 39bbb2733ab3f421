"""From the database to a manifest's clips. Whatever is not copied here cannot leak."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from community.models import Language, Speaker
from recordings import silencing
from recordings.models import Prompt, Recording, Segment, clip_name
from releases.manifest import READ, TEXT_ONLY, Clip, Part, Silver
from speech.audio import Spans
from speech.convention import Convention
from speech.spelling import sentence_key
from validation.models import Report, Transcript, respelled_words

_BATCH = 2000
_RECORDING = (
    *("pk", "kind", "mp3", "mp3_sha256", "duration_ms", "speaker", "prompt", "prompt_text"),
    *("is_repeated", "redactions", "is_machine_verified", "source__rights_holder"),
    *("created_at", "imported_name", "imported_text", "source__name", "source__is_redistributable"),
)
_SEGMENT = ("pk", "recording", "start_ms", "end_ms", "up_votes", "down_votes", "text_state")
_REVISION = (
    *("segment", "kind", "text", "model", "confidence", "words"),
    *("is_imported", "is_from_draft", "created_at"),
)


def _voice(pk: int) -> dict[str, Any]:
    speakers = Speaker.objects.values("client_id", "id_space", "age", "gender", "place")
    return dict(speakers.get(pk=pk))


def _prompts(language: Language) -> defaultdict[int | None, dict[str, Any]]:
    prompts: defaultdict[int | None, dict[str, Any]]
    prompts = defaultdict(lambda: {"domain": "", "source": "", "prompt_reports": []})
    for pk, domain, source in Prompt.objects.filter(language=language).values_list(
        "pk", "domain", "source"
    ):
        prompts[pk].update(domain=domain, source=source)
    standing = Report.objects.filter(prompt__language=language).exclude(
        state=Report.State.DISMISSED
    )
    for pk, reason in standing.order_by("pk").values_list("prompt", "reason"):
        prompts[pk]["prompt_reports"].append(reason)
    return prompts


def _silver(draft: Any, convention: Convention) -> Silver:
    words = json.dumps(respelled_words(draft.words, convention), ensure_ascii=False, sort_keys=True)
    return Silver(convention.respell(draft.text), draft.model, draft.confidence, words)


def _part(
    segment: Any,
    revisions: dict[str, Any],
    private: Spans,
    is_text_only: bool,
    convention: Convention,
) -> Part:
    gold, proposed, silver = (revisions.get(kind) for kind in ("gold", "proposed", "silver"))
    if segment.text_state != Segment.Text.GOLD:
        gold = None
    # All of it: a model's times are too rough to tell which of its words were the private ones.
    if any(start < segment.end_ms and segment.start_ms < end for start, end in private):
        silver = None
    if is_text_only:
        gold, silver = None if gold and gold.is_imported else gold, None
    return Part(
        start_ms=segment.start_ms,
        end_ms=segment.end_ms,
        gold=gold.text if gold else None,
        normalised=convention.normalise(gold.text) if gold else "",
        is_edited=bool(gold and proposed and gold.text != proposed.text),
        silver=_silver(silver, convention) if silver else None,
    )


def _text(row: Any, segments: list[Any], parts: list[Part]) -> str:
    if row.kind == READ:
        return str(row.prompt_text)
    if segments[0].text_state == Segment.Text.WHOLE:
        return str(row.imported_text)
    texts = [part.gold for part in parts if part.gold is not None]
    return " ".join(texts) if len(texts) == len(parts) else ""


def _batches(recordings: QuerySet[Recording]) -> Iterator[tuple[Any, list[Any], Any]]:
    """Yield each recording with its segments and the latest revisions, holding no lock."""
    ids = list(recordings.order_by("pk").values_list("pk", flat=True))
    for at in range(0, len(ids), _BATCH):
        batch = ids[at : at + _BATCH]
        # First, so that a span marked meanwhile leaves the count behind and withholds the release.
        chosen = Recording.objects.filter(pk__in=batch).order_by("pk")
        rows = list(chosen.values_list(*_RECORDING, named=True))
        spans = Segment.objects.filter(recording__in=batch)
        segments = defaultdict(list)
        for segment in spans.order_by("start_ms").values_list(*_SEGMENT, named=True):
            segments[segment.recording].append(segment)
        latest: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        revisions = Transcript.objects.filter(segment__in=spans).order_by("pk")
        for revision in revisions.values_list(*_REVISION, named=True):
            latest[revision.segment][revision.kind] = revision
        yield from ((row, segments[row.pk], latest) for row in rows if segments[row.pk])


def gather(
    language: Language, recordings: QuerySet[Recording], is_private: bool = False
) -> Iterator[Clip]:
    """A private manifest has the audio and text of imports that may not be published."""
    voice, key, prompts = cache(_voice), cache(sentence_key), _prompts(language)
    zone, convention = timezone.get_current_timezone(), language.convention()
    normalise = lru_cache(maxsize=100_000)(convention.normalise)
    for row, segments, latest in _batches(recordings):
        is_read = row.kind == READ
        is_text_only = row.source__is_redistributable is False and not is_private
        private, file, sha256 = [], row.mp3, row.mp3_sha256
        if row.redactions and (private := silencing.spans_of(row.pk)) and not is_text_only:
            copy = silencing.silenced_copy(row.pk, row.redactions, private)
            file, sha256 = str(copy.mp3), copy.sha256
        parts = [
            _part(each, latest[each.pk], private, is_text_only, convention)
            for each in ([] if is_read else segments)
        ]
        revisions = [each for one in segments for each in latest[one.pk].values()]
        written = (each.created_at for each in revisions)
        text = _text(row, segments, parts)
        yield Clip(
            kind=TEXT_ONLY if is_text_only else row.kind,
            id=row.pk,
            name=row.imported_name if is_text_only else clip_name(language.code, row.kind, row.pk),
            stored_as=file,
            sha256=sha256,
            day=max([row.created_at, *written]).astimezone(zone).date().isoformat(),
            duration_ms=row.duration_ms,
            corpus=row.source__name or "",
            prompt_id=row.prompt,
            prompt=row.prompt_text,
            sentence_id=key(row.prompt_text) if is_read else "",
            is_repeated=row.is_repeated,
            up_votes=min(segment.up_votes for segment in segments),
            down_votes=max(segment.down_votes for segment in segments),
            text=text,
            normalised=normalise(text),
            parts=parts,
            redactions=row.redactions,
            is_from_draft=any(each.is_from_draft for each in revisions),
            is_excerpt=bool(row.source__rights_holder),
            is_machine_verified=row.is_machine_verified,
            **voice(row.speaker),
            **prompts[row.prompt],
        )
