"""A simulated campaign under way, for the demo and the benchmarks. Its recordings have no audio."""

import random
from datetime import datetime, timedelta
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from campaigns.models import Campaign, Participant, Skill
from community import cards
from community.models import Age, Gender, Language, Role, Speaker
from recordings.models import Kind, Prompt, Recording, Segment
from validation.models import Vote

# The shares of the Puno campaign's 396 people who were confirmed, and who contributed.
_CONFIRMED, _CONTRIBUTED = 292 / 396, 151 / 396
_DAYS_GONE, _DAYS = 38, 60
_PLACES = ["Puno"] * 7 + ["Juliaca", "Juliaca", "Azángaro", "Lampa", "Ayaviri", ""]
_MS = {Kind.SENTENCE: 4900, Kind.QUESTION: 17_000}
_TOPICS = ["Agricultura", "Salud", "Vida diaria"]


def _campaign(language: Language, people: int, recordings: int) -> Campaign:
    first = timezone.localdate() - timedelta(days=_DAYS_GONE)
    each = max(recordings // people, 1)
    return Campaign.objects.create(
        language=language,
        name="Campaña de muestra",
        about="Todos sus participantes y cifras son simulados.",
        starts_on=first,
        ends_on=first + timedelta(days=_DAYS),
        time_zone=settings.TIME_ZONE,
        domains="\n".join(_TOPICS),
        target_hours=max(recordings // 320, 1),
        goal_reading=3 * each,
        goal_speaking=max(each // 3, 1),
        goal_listening=20 * each,
        budget=10 * people,
        pay_reading=20,
        pay_speaking=20,
        pay_listening=30,
        is_sample=True,
    )


def _speakers(campaign: Campaign, people: int, chance: random.Random) -> list[Speaker]:
    names = [f"Muestra {number:03}" for number in range(1, people + 1)]
    accounts = cards.new_accounts(campaign.language, names)
    Participant.objects.bulk_create(
        Participant(
            campaign=campaign,
            account=account,
            name=name,
            skills=[Skill.READING, Skill.SPEAKING, *[Skill.LISTENING] * (rank < people // 20)],
            state="confirmed" if rank < _CONFIRMED * people else "registered",
            is_listed=chance.random() < 0.4,
            joined_at=campaign.opens_at,
        )
        for rank, (name, account) in enumerate(zip(names, accounts, strict=True))
    )
    return Speaker.objects.bulk_create(
        Speaker(
            account=account,
            age=chance.choices([*Age.values[:7], ""], [4, 14, 8, 5, 3, 1, 0.3, 3])[0],
            gender=chance.choices([Gender.FEMALE.value, Gender.MALE.value, ""], [7, 3, 1])[0],
            place=chance.choice(_PLACES),
        )
        for account in accounts[: round(_CONTRIBUTED * people)]
    )


@transaction.atomic
def simulate(language: Language, people: int, recordings: int) -> Campaign:
    """It needs prompts of both kinds. With no consent and no audio, none of it is released."""
    chance, now = random.Random(1), timezone.now()
    campaign = _campaign(language, people, recordings)
    speakers, length = _speakers(campaign, people, chance), now - campaign.opens_at
    prompts = {kind: list(Prompt.objects.filter(language=language, kind=kind)) for kind in Kind}
    spells = {each: min(chance.uniform(0.3, 1.6), 1) for each in speakers}

    def recording(speaker: Speaker) -> Recording:
        kind = Kind.QUESTION if chance.random() < 0.22 else Kind.SENTENCE
        prompt = chance.choice(prompts[kind])
        moment: datetime = campaign.opens_at + length * spells[speaker] * chance.random() ** 0.8
        is_open = chance.random() > (now - moment) / timedelta(days=9)
        return Recording(
            uuid=(uuid := uuid4()),
            language=language,
            kind=kind,
            speaker=speaker,
            prompt=prompt,
            prompt_text=prompt.text,
            sha256=2 * uuid.hex,
            duration_ms=round(_MS[kind] * chance.uniform(0.5, 1.5)),
            voice_db=-20,
            peak=0.5,
            state="open" if is_open else "rejected" if chance.random() < 0.06 else "accepted",
            created_at=moment,
        )

    zeal = [1 / (rank + 6) for rank in range(len(speakers))]
    made = sorted(
        map(recording, chance.choices(speakers, zeal, k=recordings)), key=lambda e: e.created_at
    )
    segments = Segment.objects.bulk_create(
        Segment(
            recording=each,
            start_ms=0,
            end_ms=each.duration_ms,
            verdict=each.state,
            up_votes=2 * (each.state == "accepted"),
            down_votes=2 * (each.state == "rejected"),
            text_state="read" if each.kind == Kind.SENTENCE else "missing",
        )
        for each in Recording.objects.bulk_create(made)
    )
    listeners = [each.account for each in speakers[: max(people // 20, 2)]]
    language.memberships.filter(account__in=listeners).update(role=Role.VALIDATOR)
    Vote.objects.bulk_create(
        Vote(
            segment=each, voter=voter, yes=bool(each.up_votes), created_at=each.recording.created_at
        )
        for each in segments
        for voter in chance.sample(listeners, each.up_votes + each.down_votes)
    )
    return campaign
