"""Rows made the way the site makes them."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from asr_worker.long_recordings import aligning, batches
from campaigns.models import Campaign, Skill
from community.access import Actor
from community.consent import give_consent
from community.models import Account, Membership, Role, Speaker
from community.site import site_language
from recordings.encoding import make_mp3
from recordings.intake import store_take
from recordings.models import CC0, Kind, Prompt, Recording, Segment, Source
from speech.alignment.cuts import Cut
from speech.alignment.texts import Line
from speech.spelling import sentence_key
from subtitles import films
from subtitles.models import Film
from tests import sounds
from tests.films import video as video_of
from validation import transcribing
from validation.voting import cast_vote

_numbers = itertools.count(1)


def actor(role=Role.VOLUNTEER, **fields):
    account = Account.objects.create(**{"username": f"runa{next(_numbers)}"} | fields)
    Membership.objects.create(account=account, language=site_language(), role=role)
    return Actor.of(account, site_language())


def validator():
    return actor(Role.VALIDATOR)


def coordinator():
    return actor(Role.COORDINATOR)


def speaker(who, in_care=False, **fields):
    if not in_care and (own := Speaker.objects.filter(account=who.account).first()):
        return own
    voice = Speaker(**{"carer" if in_care else "account": who.account}, **fields)
    return give_consent(voice, who.account).speaker


def prompt(text=None, kind=Kind.SENTENCE, **fields):
    text = text or f"Rimay {next(_numbers)}."
    key = sentence_key(text)
    return Prompt.objects.create(language=site_language(), kind=kind, text=text, key=key, **fields)


def recording(who=None, of=None, voice=None, samples=None, kind=Kind.SENTENCE):
    who = who or actor()
    upload = SimpleUploadedFile(
        "take", sounds.encoded(sounds.voice() if samples is None else samples)
    )
    stored, _ = store_take(who, uuid4(), voice or speaker(who), of or prompt(kind=kind), upload)
    make_mp3(stored.pk)
    stored.refresh_from_db()
    return stored


def answer(who=None, seconds=1.0, **options):
    return recording(who, samples=sounds.voice(seconds), kind=Kind.QUESTION, **options)


def votes(stored, *answers, reason="other"):
    for yes in answers:
        voter = validator()
        for segment in stored.segments.all():
            cast_vote(voter, segment.pk, yes, reason)
    stored.refresh_from_db()
    return stored


def publishable(stored):
    Recording.objects.filter(pk=stored.pk).update(created_at=timezone.now() - timedelta(days=8))
    return votes(stored, *[True] * (2 if stored.kind == Kind.SENTENCE else 1))


def gold(segment, text, edited=None, draft=None):
    Segment.objects.filter(pk=segment.pk).update(held_until=None)
    proposal = transcribing.propose(validator(), segment.pk, text, draft and draft.pk)
    return transcribing.review(validator(), proposal.pk, edited or text)


def cleared(who=None, seconds=1.0, **options):
    """Return the first segment of an answer that is ready for writers."""
    return publishable(answer(who, seconds, **options)).segments.order_by("start_ms").first()


def silver(segment, text, confidence=0.9):
    """Its words share the segment's time equally."""
    each = segment.duration_ms // len(text.split())
    starts = range(segment.start_ms, segment.end_ms, each)
    words = [
        {"text": word, "start_ms": at, "end_ms": at + each, "confidence": confidence}
        for word, at in zip(text.split(), starts, strict=False)
    ]
    segment.drafted_with = "a/model"
    segment.save(update_fields=["drafted_with"])
    return segment.transcripts.create(
        kind="silver", text=text, model="a/model", confidence=confidence, words=words
    )


def race(*actions):
    """Run actions at the same instant, each on its own connection. Return results or errors."""
    start = threading.Barrier(len(actions))

    def run(action):
        start.wait()
        try:
            return action()
        except Exception as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def campaign(**fields):
    """It began a month ago, and one accepted clip finishes reading."""
    today = timezone.localdate()
    usual = {"language": site_language(), "name": "Rimasun", "time_zone": "America/Lima"}
    usual |= {"starts_on": today - timedelta(days=30), "ends_on": today + timedelta(days=30)}
    return Campaign.objects.create(**usual | {"target_hours": 1, "goal_reading": 1} | fields)


def participant(of, who=None, **fields):
    usual = {"name": f"Runa {next(_numbers)}", "skills": Skill.values, "state": "confirmed"}
    account = None if "speaker" in fields else (who or actor()).account
    return of.participants.create(account=account, **usual | fields)


def finisher(of, who=None, **fields):
    votes(recording(who := who or actor(), voice=fields.get("speaker")), True, True)
    return participant(of, who, **fields)


def long_recording(chief, samples, lines=(), licence="CC0 1.0", work="", speakers=("Rosa",)):
    rights = {
        "rights_holder": "Radio",
        "licence": licence,
        "dedication": "Signed." * (licence == CC0),
    }
    source, sound = (
        Source(name="Willakuy", **rights),
        SimpleUploadedFile("a", sounds.encoded(samples)),
    )
    return batches.upload(chief, sound, source, list(speakers), list(lines), work)


def aligned(chief, texts=("Huk p'unchawsi atuq purisqa.",), doubtful=(), **options):
    """Each line lasts two seconds, and has been found in its place."""
    samples = np.concatenate([np.r_[sounds.voice(1.5), sounds.room(0.5)] for _ in texts])
    lines = [Line(text, f"1:{number}") for number, text in enumerate(texts, 1)]
    long = long_recording(chief, samples, lines, **options)
    found = [
        Cut(
            line,
            "doubtful" if n in doubtful else "accepted",
            2000 * n,
            2000 * n + 2000,
            cer=9,
            uwer=9,
        )
        for n, line in enumerate(lines)
    ]
    aligning.settle(long, lambda sound: (found, 2000 * len(lines)), "a/model")
    long.refresh_from_db()
    return long


def film(owner):
    """A subtitled film whose one sentence has two cues."""
    video = ContentFile(video_of(sounds.room(6)), "Mi película.mp4")
    made = films.upload(owner, video, is_translated=True)
    Film.objects.filter(pk=made.pk).update(state="done", variety="Ayacucho")
    sentence = made.sentences.create(said="Niño pan.", end_ms=5000)
    for start, text in [(1000, "Wawa"), (3000, "t'anta.")]:
        made.subtitles.create(sentence=sentence, start_ms=start, end_ms=start + 2000, text=text)
    return made
