"""A throwaway site with the shape of the Puno campaign, at any size."""

import hashlib
import io
import os
import random
import uuid
from datetime import timedelta
from itertools import cycle, islice

import django
import numpy as np

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from community.models import Account, Consent, Speaker
from community.site import prepare_site, site_language
from recordings.models import Kind, Prompt, Recording, Segment
from recordings.prompt_import import import_prompts
from recordings.prompt_queue import recount_takes
from speech import audio
from speech.leaks import SPLITS
from tests import sounds
from tests.data import DATA
from validation.models import Transcript, Vote

SECONDS = {Kind.SENTENCE: 4.9, Kind.QUESTION: 17}


def _speech() -> bytes:
    """Twenty minutes of real speech as MP3 frames, from which every clip is a different stretch."""
    files = sorted((DATA / "que-radio/clips").iterdir())[:120]
    wav = sounds.encoded(np.concatenate([sounds.decoded(file) for file in files]))
    audio.write_mp3(io.BytesIO(wav), mp3 := io.BytesIO())
    return mp3.getvalue()


def fill(recordings: int, share: float = 1) -> None:
    """Add recordings, 22% of them answers. `share` is the part of its length that each keeps."""
    prepare_site()
    language, chance = site_language(), random.Random(1)
    for kind, name in [(Kind.SENTENCE, "sentences.txt"), (Kind.QUESTION, "questions.txt")]:
        import_prompts(language, (DATA / "qxp-prompts" / name).read_bytes(), name, kind)
    prompts = {kind: list(Prompt.objects.filter(kind=kind)) for kind in Kind}
    accounts = Account.objects.bulk_create(
        Account(username=f"rimaq{number}") for number in range(max(recordings // 220, 5))
    )
    speakers = Speaker.objects.bulk_create(
        Speaker(account=each, split=split)
        for each, split in zip(accounts, cycle(["train"] * 14 + ["dev", "test"]))
    )
    by_split = {
        split: [each for each in prompts[Kind.SENTENCE] if each.split == split] for split in SPLITS
    }
    Consent.objects.bulk_create(Consent(speaker=each, version=1) for each in speakers)
    speech = _speech()
    (folder := settings.MEDIA_ROOT / "mp3").mkdir(parents=True, exist_ok=True)
    long_ago = timezone.now() - timedelta(days=30)

    def recording(number: int) -> Recording:
        kind = Kind.QUESTION if chance.random() < 0.22 else Kind.SENTENCE
        speaker = chance.choice(speakers)
        prompt = chance.choice(prompts[kind] if kind == Kind.QUESTION else by_split[speaker.split])
        size = int(share * SECONDS[kind] * audio.MP3_BITS_PER_SECOND / 8)
        start = chance.randrange(len(speech) - size)
        (folder / f"{number}.mp3").write_bytes(mp3 := speech[start : start + size] + b"%d" % number)
        return Recording(
            uuid=uuid.UUID(int=chance.getrandbits(128)),
            language=language,
            kind=kind,
            speaker=speaker,
            taken_by_id=speaker.account_id,
            prompt=prompt,
            prompt_text=prompt.text,
            original=f"mp3/{number}.mp3",
            mp3=f"mp3/{number}.mp3",
            mp3_sha256=hashlib.sha256(mp3).hexdigest(),
            sha256=hashlib.sha256(mp3).hexdigest(),
            duration_ms=int(SECONDS[kind] * 1000),
            voice_db=-20,
            peak=0.5,
            state="accepted" if number < recordings else chance.choice(["open", "rejected"]),
            created_at=long_ago,
        )

    def segment(of: Recording) -> Segment:
        is_read = of.kind == Kind.SENTENCE
        return Segment(
            recording=of,
            start_ms=0,
            end_ms=of.duration_ms,
            verdict=of.state,
            up_votes=2 * (of.state == "accepted"),
            text_state="read" if is_read else "gold" if chance.random() < 0.15 else "missing",
            drafted_with="" if is_read else "model",
        )

    def transcripts(of: Segment) -> list[Transcript]:
        text = " ".join(each.text for each in chance.sample(prompts[Kind.SENTENCE], 5))
        words = [
            {"text": word, "start_ms": at * 700, "end_ms": at * 700 + 600, "confidence": 0.9}
            for at, word in enumerate(text.split())
        ]
        silver = Transcript(segment=of, kind="silver", text=text, model="model", words=words)
        silver.confidence = chance.uniform(0.5, 1)
        gold = Transcript(segment=of, kind="gold", text=text)
        return {"read": [], "missing": [silver], "gold": [silver, gold]}[of.text_state]

    made = map(recording, range(int(recordings * 1.2)))
    with transaction.atomic():
        while batch := Recording.objects.bulk_create(islice(made, 5000)):
            segments = Segment.objects.bulk_create(map(segment, batch))
            Transcript.objects.bulk_create(each for one in segments for each in transcripts(one))
            Vote.objects.bulk_create(
                Vote(segment=each, voter=voter, yes=True)
                for each in segments
                for voter in chance.sample(accounts[:30], each.up_votes)
            )
        recount_takes(Prompt.objects.all())
