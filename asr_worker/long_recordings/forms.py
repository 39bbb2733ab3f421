import re

from django import forms
from django.utils.translation import gettext_lazy as _

from recordings.models import CC0, Source
from speech.spelling import tidy

_DEDICATION = {
    "label": _("Their CC0 dedication: who signed it, when, and where it is kept"),
    "max_length": 2000,
    "widget": forms.Textarea({"rows": 2}),
}


class UploadForm(forms.Form):
    sound = forms.FileField(label=_("Audio or video, of up to six hours"))
    text = forms.FileField(
        label=_("Its text, if you have it"),
        help_text=_("Plain lines, numbered verses, SRT subtitles or a spreadsheet."),
        required=False,
    )
    name = forms.CharField(label=_("Title"), max_length=200)
    speakers = forms.CharField(
        label=_("Who speaks in it?"),
        help_text=_("Names, with commas between. They are never published."),
        max_length=2000,
    )
    rights_holder = forms.CharField(label=_("Who holds the rights?"), max_length=200)
    licence = forms.CharField(
        label=_("Licence or permission"),
        help_text=_(
            "Only CC0 is published. With any other, it serves only this site's own models."
        ),
        max_length=200,
    )
    dedication = forms.CharField(required=False, **_DEDICATION)  # type: ignore[arg-type]
    work = forms.CharField(
        label=_("Name of the work, to pair its verses across languages (optional)"),
        help_text=_("Use the same one in each language, such as “Mark”."),
        max_length=100,
        required=False,
    )

    def clean_speakers(self) -> list[str]:
        names = [tidy(each)[:100] for each in re.split(r"[,;]", self.cleaned_data["speakers"])]
        if not any(names):
            raise forms.ValidationError(self.fields["speakers"].error_messages["required"])
        return list(filter(None, names))

    def clean_licence(self) -> str:
        typed: str = self.cleaned_data["licence"]
        return (
            CC0
            if re.fullmatch(r"cc[ -]?(0|o|zero|cero)([ -]?1\.0)?( universal)?", typed.lower())
            else typed
        )

    def clean(self) -> None:
        sent = self.cleaned_data
        if "licence" in sent and (sent["licence"] == CC0) != bool(sent.get("dedication")):
            self.add_error(
                "dedication", _("CC0 needs its dedication, and no other licence has one.")
            )

    def source(self) -> Source:
        fields = ("name", "rights_holder", "licence", "dedication")
        return Source(**{each: tidy(self.cleaned_data[each]) for each in fields})


class DedicationForm(forms.Form):
    dedication = forms.CharField(**_DEDICATION)  # type: ignore[arg-type]


class VerdictForm(forms.Form):
    is_right = forms.BooleanField(required=False)
    start_ms = forms.IntegerField()
    end_ms = forms.IntegerField()
    text = forms.CharField(max_length=5000, required=False)
