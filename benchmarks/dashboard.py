"""Time a campaign's pages, with no cache: `python -m benchmarks.dashboard [PEOPLE RECORDINGS]`."""

import sys
from itertools import cycle

from benchmarks.pages import report  # isort: skip

from django.core.cache import cache
from django.db.models import F
from django.test import Client

from campaigns import certificates, sample
from campaigns.models import Campaign
from community.site import prepare_site, site_language
from recordings.models import Kind, Prompt, Recording, Segment
from recordings.prompt_import import import_prompts
from tests import factories
from tests.data import DATA
from validation.models import Transcript


def fill(people: int, recordings: int) -> Campaign:
    """The demo's simulation, with the real prompts and 15% of the answers written and reviewed."""
    prepare_site()
    for kind, name in [(Kind.SENTENCE, "sentences.txt"), (Kind.QUESTION, "questions.txt")]:
        import_prompts(site_language(), (DATA / "qxp-prompts" / name).read_bytes(), name, kind)
    for rest, topic in enumerate(["Agricultura", "Vida diaria"]):
        Prompt.objects.alias(rest=F("pk") % 2).filter(rest=rest).update(domain=topic)
    campaign = sample.simulate(site_language(), people, recordings)
    Recording.objects.update(mp3="none.mp3")
    writers = cycle(campaign.participants.order_by("pk").values_list("account", flat=True)[:20])
    cleared = Segment.objects.filter(text_state="missing", verdict="accepted")
    written = cleared.alias(rest=F("pk") % 20).filter(rest__lt=3)
    proposals = Transcript.objects.bulk_create(
        Transcript(segment=each, kind="proposed", text="rimay " * 30, author_id=next(writers))
        for each in written
    )
    Transcript.objects.bulk_create(
        Transcript(segment=e.segment, kind="gold", text=e.text, based_on=e, author_id=next(writers))
        for e in proposals
    )
    written.update(text_state="gold")
    return campaign


def main(people: int = 396, recordings: int = 33_000) -> None:
    campaign, chief = fill(people, recordings), factories.coordinator()
    certificates.issue(chief, campaign)
    client = Client(SERVER_NAME="localhost")

    def time(name: str, path: str) -> None:
        report(name, lambda: (cache.clear(), client.get(path))[1])

    client.force_login(chief.account)
    for page in ("", "people/", "certificates/", "vouchers/", "report/", "report/download/"):
        time(page or "dashboard", f"/manage/campaigns/{campaign.pk}/{page}")
    count = certificates.of_campaign(campaign).count()
    time(f"{count} certificates", f"/manage/campaigns/{campaign.pk}/certificates/download/")
    client.force_login(campaign.participants.earliest("pk").account)
    time("public page", f"/campaigns/{campaign.pk}/")
    time("the keenest person's progress", f"/campaigns/{campaign.pk}/me/")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
