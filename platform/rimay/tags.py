"""Template tags that every template has."""

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from community.models import Age, Gender
from validation import models

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    markup = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(markup, static("icons.svg"), name)


@register.simple_tag(takes_context=True)
def link(context: template.RequestContext, page: str, label: str) -> SafeString:
    """A navigation link, with the icon that has the page's name."""
    url = reverse(page)
    current = "page" if context.request.path == url else "false"
    return format_html('<a href="{}" aria-current="{}">{}{}</a>', url, current, icon(page), label)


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
def reasons(about: str) -> list[tuple[models.Reason, str]]:
    """The reasons for a report, each with an icon for people who do not read."""
    icons = {"private": "me", "different-language": "globe", "offensive-language": "no"}
    icons |= {"grammar-or-spelling": "write", "difficult-pronounce": "answer"}
    choices = models.PROMPT_REASONS if about == "prompt" else models.LISTENER_REASONS
    return [(reason, icons.get(reason, "reports")) for reason in choices]
