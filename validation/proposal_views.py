from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from community.access import Actor, page_for
from community.models import Role
from community.refusals import shown_in
from recordings.forms import kind_field
from validation import proposals
from validation.models import Proposal


class ProposalForm(forms.Form):
    kind = kind_field()
    text = forms.CharField(
        label=_("Write them, one on each line"),
        help_text=_("Short and everyday, with no names of private people."),
        max_length=50_000,
        widget=forms.Textarea({"rows": 5, "spellcheck": "false"}),
    )
    domain = forms.CharField(label=_("Topic (optional)"), required=False, max_length=200)
    is_given = forms.BooleanField(
        label=_("These are my own words, and I give them to everyone for any use (CC0)")
    )


@page_for(Role.VOLUNTEER)
def propose(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = ProposalForm(request.POST if request.method == "POST" else None)
    left_out = []
    if form.is_valid():
        sent = form.cleaned_data
        with shown_in(form, "text"):
            done = proposals.propose(actor, sent["kind"], sent["text"], sent["domain"])
            if done.new:
                messages.success(request, _("Thank you. A validator will look at them."))
            if not (left_out := done.problems + done.duplicates):
                return redirect("propose")
            to_mend = "\n".join(each.text for each in done.problems)
            form = ProposalForm(initial=sent | {"text": to_mend})
    own = Proposal.objects.filter(language=actor.language, author=actor.account).order_by("-pk")
    page = Paginator(own, 20).get_page(request.GET.get("page"))
    context = {"form": form, "left_out": left_out[:50], "page": page}
    return render(request, "validation/propose.html", context)


@page_for(Role.VALIDATOR)
def review(request: HttpRequest, actor: Actor) -> HttpResponse:
    others = proposals.waiting(actor.language).exclude(author=actor.account).order_by("pk")
    page = Paginator(others, 10).get_page(request.GET.get("page"))
    return render(request, "validation/proposals.html", {"page": page})


@require_POST
@page_for(Role.VALIDATOR)
def decide(request: HttpRequest, actor: Actor, proposal: int, accepts: bool) -> HttpResponse:
    proposals.decide(actor, proposal, request.POST.get("text", "") if accepts else None)
    messages.success(request, _("Saved."))
    return redirect("proposals")
