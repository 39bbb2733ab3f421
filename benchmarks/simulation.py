"""A throwaway site with the shape of the Puno campaign, at any size."""

import io
import os
import random
import uuid
from datetime import timedelta
from itertools import islice

import django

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
from tests import sounds
from tests.data import DATA
from validation.models import Transcript

SECONDS = {Kind.SENTENCE: 4.9, Kind.QUESTION: 17}


def _mp3s(kind: Kind) -> list[bytes]:
    """Real speech at the campaign's mean length."""
    length, mp3s = int(SECONDS[kind] * audio.RATE), []
    for file in sorted((DATA / "que-radio/clips").iterdir())[:60]:
        if len(samples := sounds.decoded(file)) >= length:
            audio.write_mp3(io.BytesIO(sounds.encoded(samples[:length])), mp3 := io.BytesIO())
            mp3s.append(mp3.getvalue())
    return mp3s


def fill(recordings: int, tiny_audio: bool = False) -> None:
    """Add recordings, 22% of them answers. `tiny_audio` keeps one MP3 frame of each."""
    prepare_site()
    language, chance = site_language(), random.Random(1)
    for kind, name in [(Kind.SENTENCE, "sentences.txt"), (Kind.QUESTION, "questions.txt")]:
        import_prompts(language, (DATA / "qxp-prompts" / name).read_bytes(), name, kind)
    prompts = {kind: list(Prompt.objects.filter(kind=kind)) for kind in Kind}
    accounts = Account.objects.bulk_create(
        Account(username=f"rimaq{number}") for number in range(max(recordings // 220, 5))
    )
    speakers = Speaker.objects.bulk_create(Speaker(account=each) for each in accounts)
    Consent.objects.bulk_create(Consent(speaker=each, version=1) for each in speakers)
    sounds_of = {kind: [mp3[:432] if tiny_audio else mp3 for mp3 in _mp3s(kind)] for kind in Kind}
    (folder := settings.MEDIA_ROOT / "mp3").mkdir(parents=True)
    long_ago = timezone.now() - timedelta(days=30)

    def recording(number: int) -> Recording:
        kind = Kind.QUESTION if chance.random() < 0.22 else Kind.SENTENCE
        prompt, speaker = chance.choice(prompts[kind]), chance.choice(speakers)
        (folder / f"{number}.mp3").write_bytes(chance.choice(sounds_of[kind]))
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
            sha256=f"{number:064x}",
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
        gold = Transcript(segment=of, kind="gold", text=text)
        return {"read": [], "missing": [silver], "gold": [silver, gold]}[of.text_state]

    made = map(recording, range(int(recordings * 1.2)))
    with transaction.atomic():
        while batch := Recording.objects.bulk_create(islice(made, 5000)):
            segments = Segment.objects.bulk_create(map(segment, batch))
            Transcript.objects.bulk_create(each for one in segments for each in transcripts(one))
        recount_takes(Prompt.objects.all())
