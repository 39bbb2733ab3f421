"""A simulated campaign: people arrive over two months, and read what the site serves them."""

import csv
import hashlib
import io
import random
import uuid
from collections import Counter
from datetime import timedelta

from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from community.models import Consent, Speaker
from community.site import site_language
from recordings.models import Kind, Prompt, Recording, Segment
from recordings.prompt_import import import_prompts
from recordings.prompt_queue import next_prompts
from speech import audio
from tests import sounds
from tests.data import shared

REAL_CLIPS = 25_382
DAYS, CLIPS_A_DAY = 60, 40


def outputs(volunteers, clips):
    """Each volunteer's clips, in the proportions of the real table. None keeps its own counts."""
    with shared("qxp-tables/scripted.tsv").open() as table:
        real = sorted(
            Counter(row["client_id"] for row in csv.DictReader(table, delimiter="\t")).values()
        )
    counts = [real[at * len(real) // volunteers] for at in range(volunteers)]
    return [max(round(each * clips / sum(counts)), 1) for each in counts] if clips else counts


def run(seed, release, release_every, volunteers=150, clips=REAL_CLIPS):
    """Call `release` every so many days, and a week after the end. Yield what it returns."""
    random.seed(seed)
    language = site_language()
    import_prompts(
        language, shared("qxp-prompts/sentences.txt").read_bytes(), "a.txt", Kind.SENTENCE
    )
    audio.write_mp3(io.BytesIO(sounds.encoded(sounds.voice(0.1))), mp3 := io.BytesIO())
    same = {
        "language": language,
        "kind": Kind.SENTENCE,
        "mp3": default_storage.save("clip.mp3", ContentFile(mp3.getvalue())),
        "mp3_sha256": hashlib.sha256(mp3.getvalue()).hexdigest(),
        **{"duration_ms": 100, "voice_db": -20, "peak": 0.5, "state": "accepted"},
    }
    sittings = {day: [] for day in range(DAYS + 8)}
    for wanted in outputs(volunteers, clips):
        speaker, days = Speaker.objects.create(), wanted // CLIPS_A_DAY + 1
        Consent.objects.create(speaker=speaker, version=1)
        first = random.randrange(DAYS - days)
        for day in range(days):
            sittings[first + day].append((speaker, wanted // days + (day < wanted % days)))

    for day, todays in sittings.items():
        cache.clear()  # A busy machine caches totals for seconds, which here would be weeks.
        for speaker, count in random.sample(todays, len(todays)):
            speaker.refresh_from_db()
            prompts = next_prompts(language, speaker, Kind.SENTENCE, count)
            recordings = Recording.objects.bulk_create(
                Recording(
                    uuid=uuid.uuid4(),
                    sha256=uuid.uuid4().hex,
                    speaker=speaker,
                    prompt=prompt,
                    prompt_text=prompt.text,
                    **same,
                )
                for prompt in prompts
            )
            Segment.objects.bulk_create(
                Segment(
                    recording=each,
                    start_ms=0,
                    end_ms=100,
                    up_votes=2,
                    verdict="accepted",
                    text_state="read",
                )
                for each in recordings
            )
            Prompt.objects.filter(pk__in=[each.pk for each in prompts]).update(takes=F("takes") + 1)
        young = Recording.objects.filter(created_at__gt=timezone.now() - timedelta(days=8))
        young.update(created_at=F("created_at") - timedelta(days=1))
        if day == DAYS + 7 or (day and day % release_every == 0):
            yield release()
