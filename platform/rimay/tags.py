"""Template tags that every template has."""

from collections.abc import Sequence

from django import template
from django.db.models import TextChoices
from django.templatetags.static import static
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from campaigns import access
from campaigns.models import Campaign
from community.access import Actor
from community.models import Age, Gender
from recordings.models import Recording
from validation import models

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    markup = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(markup, static("icons.svg"), name)


@register.simple_tag(takes_context=True)
def link(
    context: template.RequestContext,
    page: str,
    label: str,
    *args: int,
    picture: str = "",
    alone: bool = False,
) -> SafeString:
    """A navigation link, by default with the icon that has the page's name.

    It is marked on its page and, unless it stands for that `alone`, on those below it.
    """
    url, shown, here = reverse(page, args=args), icon(picture or page), context.request.path
    current = "page" if here == url else "true" if here.startswith(url) and not alone else "false"
    return format_html('<a href="{}" aria-current="{}">{}{}</a>', url, current, shown, label)


@register.simple_tag
def module(name: str, imports: str = "") -> SafeString:
    """A script, with the modules that it imports: on a slow link, each level costs a round trip."""
    preloads = (
        (static(f"{each}.js" if "/" in each else f"js/{each}.js"),) for each in imports.split()
    )
    script = format_html('<script type="module" src="{}"></script>', static(f"js/{name}.js"))
    return script + format_html_join("", '<link rel="modulepreload" href="{}">', preloads)


@register.filter
def duration(milliseconds: int) -> str:
    if milliseconds < 0:
        return f"-{duration(-milliseconds)}"
    seconds = milliseconds / 1000
    if seconds >= 3600:
        return f"{number_format(round(seconds / 3600, 1), 1)} h"
    return f"{round(seconds / 60)} min" if seconds >= 120 else f"{round(seconds)} s"


@register.filter
def amount(number: int, is_timed: bool) -> str:
    return duration(number) if is_timed else number_format(number, force_grouping=True)


@register.simple_tag
def own_campaigns(actor: Actor) -> list[Campaign]:
    """Those that the actor or someone in their care has joined, and the one that they can join."""
    joined = Campaign.objects.filter(pk__in=access.own_places(actor).values("campaign"))
    found = filter(None, [access.upcoming(actor.language), *joined.order_by("-starts_on")])
    return list(dict.fromkeys(found))


@register.filter
def estimate(rate: dict[str, float | None]) -> str:
    value, low, high = (
        "" if each is None else number_format(round(each, 1), 1) for each in rate.values()
    )
    return f"{value} [{low}; {high}]" if low else value


@register.filter
def group_name(name: str) -> str:
    """Name a part of a test set in the reader's language."""
    names = {
        **{"all": _("All"), "read": _("Read aloud"), "spontaneous": _("Spontaneous")},
        **{"out-of-domain": _("Out of domain"), "monolingual": _("One language")},
        **{"code-mixed": _("Mixed languages"), **dict(Age.choices), **dict(Gender.choices)},
    }
    return str(names.get(name, name))


@register.simple_tag
def reasons(about: str) -> list[tuple[TextChoices, str]]:
    """The reasons for a report, each with an icon for people who do not read."""
    icons = {"private": "me", "different-language": "globe", "offensive-language": "no"}
    icons |= {"grammar-or-spelling": "write", "difficult-pronounce": "answer"}
    icons |= {"misread": "read", "cut": "split", "quiet": "quiet", "noisy": "sound"}
    choices: dict[str, Sequence[TextChoices]] = {
        "prompt": models.PROMPT_REASONS,
        "recording": models.LISTENER_REASONS,
        "reading": [*models.Fault, models.Reason.OTHER],
    }
    return [(reason, icons.get(reason, "reports")) for reason in choices[about]]


@register.simple_tag
def advice(recording: Recording) -> list[str]:
    """What listeners' reasons for a no tell the speaker. Who gave them stays unsaid."""
    texts = {
        "misread": _("Say the sentence word for word. If you slip, tap Redo."),
        "cut": _("Wait for “Speak now”, and finish before you tap Stop."),
        "quiet": _("Hold the phone closer, or speak up."),
        "noisy": _("Record in a quieter place, out of the wind."),
    }
    votes = (vote for segment in recording.segments.all() for vote in segment.votes.all())
    given = {vote.reason for vote in votes if vote.is_counted}
    is_accepted = recording.state == Recording.State.ACCEPTED
    return [text for reason, text in texts.items() if reason in given and not is_accepted]


@register.filter
def clock(milliseconds: int) -> str:
    return f"{milliseconds // 60_000}:{milliseconds // 1000 % 60:02}"
