"""Every URL of the site, and something real to put in it."""

import io
import re

from django.urls import get_resolver

from asr_worker import work
from asr_worker.models import TrainingRun
from campaigns import certificates, vouchers
from community import cards, setup
from community.models import HeldFile, Role
from community.site import site_language
from recordings import spoken
from releases.building import build_release
from tests import factories as make
from tests import pdfs, sounds
from validation import proposals, reports
from validation.models import Proposal, Report

UNSTATED = object()


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, f"{prefix}{pattern.pattern}")
        else:
            view = pattern.callback
            role = getattr(view, "role", getattr(getattr(view, "cls", None), "role", UNSTATED))
            yield f"{prefix}{pattern.pattern}", pattern.name, role


def make_things():
    """Something real for every parameter, all of it one volunteer's."""
    language, owner = site_language(), make.actor()
    token, chief = setup.issue_token(language), make.coordinator()
    campaign = make.campaign(budget=9, pay_reading=1)
    person = make.finisher(campaign, owner)
    certificates.issue(chief, campaign), vouchers.issue(chief, campaign)
    answer = make.publishable(make.answer(owner))
    make.gold(segment := answer.segments.get(), "ari")
    release, _ = build_release(language)
    reports.report_prompt(owner, answer.prompt, answer.speaker, "other")
    proposals.propose(owner, "sentence", "Musuq rimay.")
    held = {"name": "a.txt", "content": b"huk", "options": {"kind": "sentence"}}
    return {
        "account": owner.account.pk,
        "backer": campaign.backers.create(signs=False, name="Ayllu", png=pdfs.logo()).pk,
        "campaign": campaign.pk,
        "certificate": person.certificates.get().pk,
        "code": cards.issue(chief, make.actor().account),
        "ending": "srt",
        "film": (film := make.film(owner)).pk,
        "subtitle": film.subtitles.first().pk,
        "held": HeldFile.objects.create(account=chief.account, purpose="prompts-1", **held).pk,
        "key": owner.account.tokens.create(name="a").pk,
        "line": (line := make.aligned(chief).lines.filter(is_to_hear=True).first()).pk,
        "long": line.of_id,
        "model": work.current_model().pk,
        "name": release.public_files[0].name,
        "number": release.number,
        "participant": person.pk,
        "prompt": answer.prompt_id,
        "proposal": Proposal.objects.get().pk,
        "int:recording": answer.pk,
        "recording": answer.uuid,
        "report": Report.objects.get().pk,
        "transcript": segment.transcripts.latest("pk").pk,
        "role": Role.COORDINATOR.value,
        "rule": language.spelling_rules.create(scope="word", written="huq", becomes="huk").pk,
        "run": TrainingRun.objects.create(language=language, minutes=1).pk,
        "screen": "read",
        "segment": segment.pk,
        "skill": "reading",
        "span": answer.private_spans.create(start_ms=0, end_ms=500).pk,
        "speaker": answer.speaker.uuid,
        "spoken": spoken.replace(chief, io.BytesIO(sounds.encoded(sounds.voice())), screen="me").pk,
        "token": token,
        "username": "coordinadora",
        "voucher": person.vouchers.get().pk,
    }


def filled(route, things):
    return re.sub(r"<(\w+:(\w+))>", lambda m: str(things.get(m[1]) or things[m[2]]), f"/{route}")
