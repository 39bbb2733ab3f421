"""The demo's sample people and prompts, and its sign-in without a password."""

from itertools import cycle

from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from campaigns import sample
from community.access import public
from community.models import Account, Membership, Role
from community.site import prepare_site, site_language
from recordings.models import Kind
from recordings.prompt_import import import_prompts
from rimay.startup import prepare_to_serve

# Each account's label, role and first page.
PEOPLE = {
    "voluntaria": (_("Volunteer"), Role.VOLUNTEER, "read"),
    "validadora1": (_("Validator 1"), Role.VALIDATOR, "listen"),
    "validadora2": (_("Validator 2"), Role.VALIDATOR, "listen"),
    "coordinadora": (_("Coordinator"), Role.COORDINATOR, "overview"),
}
SOURCE = "Sample written by a model; awaiting a speaker's review"
_TOPICS = ["Vida diaria", "Vida diaria", "Agricultura"]
PROMPTS = {
    Kind.SENTENCE: [
        "Allin p'unchaw, wawqiy.",
        "Mamay t'antata rantin.",
        "Ñañay llamakunata michin.",
        "Quchapi challwakuna kan.",
        "Paqarin chakraman risaq.",
        "Kunan tuta anchata chirin.",
    ],
    Kind.QUESTION: [
        "Imatataq chakraykipi tarpunki?",
        "Ima mikhunatataq aswan munanki?",
        "Imaynataq llaqtaykipi para mit'a?",
    ],
}


def fill() -> None:
    prepare_site()
    prepare_to_serve()
    language = site_language()
    language.waiting_days = 0
    language.save()
    for username, (_label, role, _page) in PEOPLE.items():
        account = Account.objects.create_user(username)
        Membership.objects.create(account=account, language=language, role=role)
    for kind, texts in PROMPTS.items():
        table = "\n".join(["text\tdomain", *map("\t".join, zip(texts, cycle(_TOPICS)))])
        import_prompts(language, table.encode(), "sample.tsv", kind, SOURCE)
    campaign = sample.simulate(language, people=60, recordings=1500)
    campaign.backers.create(signs=False, name="Institución de muestra")
    campaign.backers.create(signs=True, name="Firma de muestra", title="Coordinación")


@public
@require_POST
def become(request: HttpRequest, username: str) -> HttpResponse:
    if not settings.RIMAY_DEMO or username not in PEOPLE:
        raise Http404
    login(request, get_object_or_404(Account, username=username))
    return redirect(PEOPLE[username][2])
