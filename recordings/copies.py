"""Notice audio that the site already has, whoever sends it and in whatever format."""

from django.db.models import Q

from recordings.models import Kind, Outline, Recording
from speech import outlines

_LENGTH_MS = 250


def is_copy(recording: Recording, mp3_sha256: str) -> bool:
    """A read clip is compared only with its own sentence's, since listeners refuse any other."""
    sums = [recording.sha256, mp3_sha256]
    same = Recording.objects.filter(Q(sha256__in=sums) | Q(mp3_sha256__in=sums))
    if any(pk < recording.pk for pk in same.values_list("pk", flat=True)):
        return True
    if (own := Outline.objects.filter(recording=recording).first()) is None:
        return False
    as_long = (recording.duration_ms - _LENGTH_MS, recording.duration_ms + _LENGTH_MS)
    rivals = (
        Outline.objects.filter(recording__prompt=recording.prompt_id)
        if recording.kind == Kind.SENTENCE
        else Outline.objects.filter(answer_ms__range=as_long)
    )
    earlier = rivals.filter(recording__lt=recording.pk).values_list("levels", flat=True)
    return any(outlines.is_same(bytes(own.levels), bytes(each)) for each in earlier.iterator())
