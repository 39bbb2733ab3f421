from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext_lazy as _

from community.models import Age, Gender, Speaker
from speech.spelling import tidy

_UNSAID = [("", _("I would rather not say"))]


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


class SpeakerForm(forms.ModelForm):
    name = forms.CharField(
        label=_("Their name"),
        max_length=100,
        help_text=_("Only you see it. It is never published."),
    )
    age = forms.ChoiceField(label=_("Age"), choices=_UNSAID + Age.choices, required=False)
    gender = forms.ChoiceField(label=_("Gender"), choices=_UNSAID + Gender.choices, required=False)

    class Meta:
        model = Speaker
        fields = ["name", "age", "gender", "place", "by_ear"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.account_id:
            del self.fields["name"]

    def clean_place(self) -> str:
        return tidy(self.cleaned_data["place"])


class ConsentForm(SpeakerForm):
    is_minor = forms.TypedChoiceField(
        label=_("How old is the person who will speak?"),
        choices=[("adult", _("18 or older")), ("minor", _("Under 18"))],
        coerce=lambda answer: answer == "minor",
        widget=forms.RadioSelect,
    )
    guardian = forms.CharField(
        label=_("Full name of a parent or guardian"), max_length=150, required=False
    )
    guardian_agrees = forms.BooleanField(
        label=_("I am that parent or guardian, and I agree too"), required=False
    )

    def clean(self) -> None:
        answers = self.cleaned_data
        self.instance.is_minor = answers.get("is_minor", False)
        if self.instance.is_minor:
            for field in ("guardian", "guardian_agrees"):
                if not answers.get(field):
                    self.add_error(field, _("A parent or guardian must agree too."))
