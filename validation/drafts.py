"""Whether a writer starts from the model's draft."""

import heapq
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from recordings.models import Segment
from recordings.prompt_queue import planned_split
from speech.convention import Convention
from speech.leaks import DEV, TEST
from validation.models import Transcript

# Mending a wrong letter takes about four keys.
_WORST_USEFUL_CER = 0.25
# Until people have written enough to show what this model's confidence is worth.
_LEAST_CONFIDENCE = 0.5
_RECENT, _ALIKE = 200, 10


def latest(segment: Segment) -> Transcript | None:
    return segment.transcripts.filter(kind=Transcript.Kind.SILVER).order_by("pk").last()


def is_held_out(segment: Segment) -> bool:
    """Models are scored on dev and test, so those texts must owe nothing to a model."""
    recording = segment.recording
    if recording.speaker.imported_as:
        return recording.speaker.split in (DEV, TEST)
    return planned_split(recording.language, recording.speaker) in (DEV, TEST)


def _saves_time(draft: Transcript, convention: Convention) -> bool:
    """Judge by this model's drafts of like confidence for which there is gold text by now."""
    if (confidence := draft.confidence) is None:
        return False
    golds = Transcript.objects.filter(kind=Transcript.Kind.GOLD).order_by("-pk")
    gold = dict(reversed(list(golds.values_list("segment", "text")[:_RECENT])))
    earlier = Transcript.objects.filter(
        segment__in=gold, model=draft.model, confidence__isnull=False
    ).values_list("confidence", "text", "segment")
    alike = heapq.nsmallest(_ALIKE, earlier, key=lambda each: abs((each[0] or 0) - confidence))
    if len(alike) < _ALIKE:
        # A model of another language is nearly as confident, but strays from the alphabet.
        words = convention.normalise(draft.text).split()
        foreign = sum(map(convention.is_mixed, words)) if convention.alphabet else 0
        return confidence >= _LEAST_CONFIDENCE and foreign < len(words) / 2
    pairs = (map(convention.normalise, (text, gold[segment])) for _, text, segment in alike)
    return fmean(Levenshtein.normalized_distance(*pair) for pair in pairs) <= _WORST_USEFUL_CER


def to_show(segment: Segment) -> Transcript | None:
    """The draft comes in the language's spelling, and must not be saved so."""
    if is_held_out(segment) or (draft := latest(segment)) is None:
        return None
    convention = segment.recording.language.convention()
    draft.text = convention.respell(draft.text)
    return draft if draft.text and _saves_time(draft, convention) else None
