"""The job that makes a recording of each usable line."""

import hashlib
import io
from typing import IO
from uuid import uuid4

from django.core.files import File
from django.db.models import Q

from asr_worker.long_recordings import work
from asr_worker.long_recordings.models import Excerpt, Line, LongRecording
from community.models import Speaker
from jobs import files
from recordings import pairing
from recordings.models import Kind, Prompt, Recording, Segment, Tombstone
from recordings.prompt_queue import recount_takes
from speech import audio, takes
from speech.errors import InputError
from speech.pauses import LONGEST_PIECE_MS
from speech.spelling import folded, sentence_key

_ID_SPACE = "long recordings"


def _speaker(long: LongRecording, line: Line) -> Speaker:
    """One name is one voice in all recordings. A line that names nobody has all of them."""
    names = sorted(map(folded, [line.speaker] if line.speaker else long.speakers))
    digest = hashlib.sha256("\n".join([_ID_SPACE, *names]).encode()).hexdigest()
    known = Speaker.objects.filter(imported_as=digest).first()
    return known or Speaker.objects.create(imported_as=digest, id_space=_ID_SPACE)


def _prompt(long: LongRecording, line: Line) -> Prompt:
    prompt, _is_new = Prompt.objects.get_or_create(
        language=long.language,
        kind=Kind.SENTENCE,
        key=sentence_key(line.text),
        defaults={"text": line.text, "source": long.source.name, "is_listed": False},
    )
    if long.work and line.key:
        pairing.share_keys([(f"{long.work} {line.key}", prompt)])
    return prompt


def _store(long: LongRecording, line: Line, wav: IO[bytes]) -> None:
    take = takes.measure(wav, LONGEST_PIECE_MS, mp3 := io.BytesIO())
    sha256, uuid = hashlib.sha256(mp3.getvalue()).hexdigest(), uuid4()
    if any(rows.objects.filter(mp3_sha256=sha256).exists() for rows in (Recording, Tombstone)):
        raise InputError("this audio is here already, or was deleted")
    with files.saved(f"mp3/{uuid.hex[:2]}/{uuid}.mp3", File(mp3)) as name:
        # Its listener may have changed their mind meanwhile.
        same = Q(pk=line.pk, start_ms=line.start_ms, end_ms=line.end_ms, text=line.text)
        if not work.uncut().filter(same).update(is_cut=True):
            raise files.UnwantedError
        prompt = _prompt(long, line) if line.text else None
        state = Recording.State.ACCEPTED if prompt else Recording.State.OPEN
        clip = Recording.objects.create(
            **{"original": name, "mp3": name, "sha256": sha256, "mp3_sha256": sha256},
            uuid=uuid,
            language=long.language,
            kind=Kind.SENTENCE if prompt else Kind.QUESTION,
            speaker=_speaker(long, line),
            prompt=prompt,
            prompt_text=line.text,
            source=long.source,
            imported_name=f"long-{long.pk}-{line.pk}.mp3",
            duration_ms=take.duration_ms,
            voice_db=take.voice_db,
            peak=take.peak,
            state=state,
            is_machine_verified=bool(prompt) and not line.is_right,
        )
        clip.segments.create(
            start_ms=0,
            end_ms=take.duration_ms,
            verdict=state,
            up_votes=int(bool(line.is_right)),
            text_state=Segment.Text.READ if prompt else Segment.Text.MISSING,
        )
        Line.objects.filter(pk=line.pk).update(clip=clip)
        Excerpt.objects.filter(line=line).delete()
        recount_takes(Prompt.objects.filter(recordings=clip))


def cut(pk: int) -> None:
    lines = list(work.uncut().filter(of=pk).order_by("start_ms"))
    if not lines:
        return
    long = lines[0].of
    with files.nearby(str(long.file)) as sound:
        spans = [(each.start_ms, each.end_ms) for each in lines]
        for line, wav in zip(lines, audio.excerpts(sound, spans), strict=True):
            try:
                _store(long, line, wav)
            except InputError:
                unusable = {"status": Line.Status.MISSING, "is_right": False}
                Line.objects.filter(pk=line.pk, is_cut=False).update(**unusable)
