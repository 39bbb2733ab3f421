from django import forms
from django.utils.translation import gettext_lazy as _

from community.previews import ListForm
from recordings.models import Kind


def kind_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("What are they?"),
        choices=Kind.choices,
        initial=Kind.SENTENCE,
        widget=forms.RadioSelect,
    )


class PromptsForm(ListForm):
    field_order = ["kind"]

    kind = kind_field()
    domain = forms.CharField(label=_("Topic (optional)"), required=False, max_length=200)
    source = forms.CharField(
        label=_("Who wrote them? (optional)"),
        required=False,
        max_length=200,
        help_text=_("This is published. Add only texts that their authors give under CC0."),
    )


class CorrectionForm(forms.Form):
    text = forms.CharField(
        label=_("Text"), widget=forms.Textarea({"rows": 2, "spellcheck": "false"})
    )
    domain = forms.CharField(label=_("Topic (optional)"), required=False, max_length=200)
