"""An answer goes out to ELAN and Praat, and its corrections come back as revisions."""

import re
import shutil
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO

from django.utils import timezone
from django.utils.translation import gettext as _

from community.access import Actor
from community.refusals import RefusedError
from recordings import silencing
from recordings.models import Recording, Segment
from speech import audio, tiers
from speech.errors import InputError
from speech.tiers import Annotation
from validation import drafts, transcribing
from validation.models import Transcript

TEXT, REFERENCE = "transcript", "rimay"
# An hour of speech has about 6,000 words.
MOST_ANNOTATIONS = 20_000
# How far a boundary may be dragged before it takes words from one segment to another.
_LEEWAY_MS = 300


def _tiers(recording: Recording) -> tiers.Tiers:
    """The second tier names the revision that went out, so that a later one is not overwritten."""
    texts, references = [], []
    for segment in recording.segments.order_by("start_ms"):
        shown = transcribing.current(segment) or drafts.to_show(segment)
        span, reference = (segment.start_ms, segment.end_ms), f"{segment.pk}"
        texts.append(Annotation(*span, shown.text if shown else ""))
        references.append(
            Annotation(*span, f"{reference}:{shown.pk} {shown.kind}" if shown else reference)
        )
    whole = {"imported": [Annotation(0, recording.duration_ms, recording.imported_text)]}
    return {TEXT: texts, REFERENCE: references} | (whole if recording.imported_text else {})


def write_zip(recording: Recording, name: str, target: IO[bytes]) -> None:
    own = _tiers(recording)
    with zipfile.ZipFile(target, "w") as archive, TemporaryFile() as wav:
        now = timezone.localtime().isoformat(timespec="seconds")
        archive.writestr(f"{name}.eaf", tiers.eaf(own, f"{name}.wav", now))
        archive.writestr(f"{name}.TextGrid", tiers.textgrid(own, recording.duration_ms))
        with recording.original.open("rb") as original:
            audio.write_wav(original.file, wav, silencing.spans_of(recording.pk))
        wav.seek(0)
        with archive.open(f"{name}.wav", "w") as copy:
            shutil.copyfileobj(wav, copy)


@dataclass
class Outcome:
    revised: int = 0
    unchanged: int = 0
    refused: list[tuple[Segment, str]] = field(default_factory=list)


def _read(content: bytes, name: str) -> tiers.Tiers:
    try:
        found = tiers.read(content, name)
    except InputError as error:
        message = _("This is not a whole ELAN file (.eaf) or a TextGrid saved as text.")
        raise RefusedError(message, "unreadable") from error
    for tier in (TEXT, REFERENCE):
        if tier not in found:
            message = _("The file has no tier named “%(tier)s”. Keep both tiers of the download.")
            raise RefusedError(message % {"tier": tier}, "no_tier")
        if len(found[tier]) > MOST_ANNOTATIONS:
            message = _("A tier can have %(most)d annotations at most.")
            raise RefusedError(message % {"most": MOST_ANNOTATIONS}, "too_many")
    return found


def _exported(recording: Recording, found: tiers.Tiers) -> dict[Segment, Transcript | None]:
    named = (re.match(r"(\d{1,18})(?::(\d{1,18}))?", each.text) for each in found[REFERENCE])
    ids = {int(each[1]): int(each[2] or 0) for each in named if each}
    segments = {each.pk: each for each in Segment.with_retired.filter(recording=recording)}
    if not ids or not ids.keys() <= segments.keys():
        raise RefusedError(_("This file belongs to another answer."), "other_answer")
    return {
        segments[pk]: segments[pk].transcripts.filter(pk=own).first() for pk, own in ids.items()
    }


def _revise(actor: Actor, segment: Segment, seen: Transcript | None, text: str) -> bool:
    now = transcribing.current(segment)
    if transcribing.is_untouched(actor, text, seen) or (now and now.text == text):
        return False
    if seen and seen.kind != Transcript.Kind.SILVER and transcribing.may_review(actor, segment):
        transcribing.review(actor, seen.pk, text)
    else:
        transcribing.propose(actor, segment.pk, text, seen.pk if seen else None)
    return True


def take_corrections(actor: Actor, recording: Recording, content: bytes, name: str) -> Outcome:
    """Each segment gets the annotations within it. One that is refused holds up no other."""
    found = _read(content, name)
    exported, outcome = _exported(recording, found), Outcome()
    texts, crossed = defaultdict(list), set()
    for start, end, text in (each for each in found[TEXT] if each.text):
        shared = {each: min(end, each.end_ms) - max(start, each.start_ms) for each in exported}
        if shared[nearest := max(shared, key=shared.__getitem__)] <= 0:
            message = _("The text at %(second)d s has no part under it in the tier “rimay”.")
            raise RefusedError(message % {"second": start // 1000}, "no_part")
        texts[nearest].append(text)
        if len(within := [each for each, ms in shared.items() if ms > _LEEWAY_MS]) > 1:
            crossed.update(within)
    for segment, seen in exported.items():
        if segment in crossed:
            message = _("An annotation runs over its edge. Move it back, or recut the part here.")
            outcome.refused.append((segment, message))
            continue
        try:
            is_new = _revise(
                actor, segment, seen, transcribing.stored_form(" ".join(texts[segment]))
            )
        except RefusedError as refusal:
            outcome.refused.append((segment, str(refusal)))
        else:
            outcome.revised += is_new
            outcome.unchanged += not is_new
    return outcome
