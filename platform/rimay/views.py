"""The pages that span the whole site."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from asr_worker import work
from asr_worker.long_recordings import checking
from campaigns.access import upcoming
from community import caching
from community.access import Actor, actor_of, page_for, public
from community.models import Role
from community.site import language_of, other_languages
from jobs import queue
from jobs.models import Job
from recordings import spoken
from rimay import demo, progress
from validation import listening


def every_page(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    actor = actor_of(request) if user and user.is_authenticated else None
    return {
        "actor": actor,
        "language": actor.language if actor else SimpleLazyObject(lambda: language_of(request)),
        "demo_people": demo.PEOPLE if settings.RIMAY_DEMO else {},
        "instructions": SimpleLazyObject(lambda: spoken.instructions_for(request)),
        "has_more_languages": bool(settings.RIMAY_MORE_LANGUAGES),
        "lines_to_check": lambda: actor and checking.waiting(actor.language).exists(),
        "sends_email": settings.RIMAY_SENDS_EMAIL,
    }


@public
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    language = language_of(request)
    collected = caching.totals(f"collected-{language.code}", lambda: progress.collected(language))
    context = {
        **collected,
        "other_languages": other_languages(language),
        "campaign": upcoming(language),
    }
    return render(request, "home.html", context)


@page_for(Role.COORDINATOR)
def overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    failed = Job.objects.filter(state=Job.State.FAILED)
    context = {
        "status": progress.status(actor.language),
        "model": work.current_model(),
        "ties": listening.to_judge(actor, ties_only=True).count(),
        "validators": actor.language.memberships.filter(role__gte=Role.VALIDATOR).count(),
        "failed": failed.count(),
        "last_failure": failed.order_by("finished_at").last(),
    }
    return render(request, "overview.html", context)


@require_POST
@page_for(Role.COORDINATOR)
def try_again(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_site_lead()
    queue.retry_failed()
    work.try_now(work.current_model())
    messages.success(request, _("Trying again."))
    return redirect("overview")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    context = {
        "heading": _("This page is out of date"),
        "detail": _("Go back, load the page again and repeat what you did. Cookies must be on."),
    }
    return render(request, "error.html", context, status=403)
