from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from campaigns import lettering, vouchers
from campaigns.models import VOICE_SKILLS, Campaign, Participant, Skill
from speech.spelling import folded, tidy

_DAY = forms.DateInput({"type": "date"}, "%Y-%m-%d")


class Line(forms.CharField):
    def to_python(self, value: Any) -> str:
        return tidy(super().to_python(value) or "")


class CampaignForm(forms.ModelForm):
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [(each, each) for each in sorted(available_timezones())],
    )

    class Meta:
        model = Campaign
        fields = ["name", "about", "starts_on", "ends_on", "time_zone", "target_hours", "domains"]
        fields += [f"goal_{skill}" for skill in Skill]
        field_classes = {"name": Line}
        widgets = {"starts_on": _DAY, "ends_on": _DAY}
        widgets |= dict.fromkeys(["about", "domains"], forms.Textarea({"rows": 3}))  # type: ignore[arg-type]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["time_zone"] = self.instance.time_zone or settings.TIME_ZONE

    def clean_domains(self) -> str:
        topics = map(tidy, self.cleaned_data["domains"].splitlines())
        return "\n".join({folded(each): each for each in topics if folded(each)}.values())


class BackerForm(forms.Form):
    name = Line(label=_("Name"), max_length=100)
    title = Line(label=_("Position (optional)"), max_length=100, required=False)
    picture = forms.FileField(label=_("Picture of the signature (optional)"), required=False)

    def __init__(self, data: Any = None, files: Any = None, *, signs: bool) -> None:
        super().__init__(data, files, prefix="signatory" if signs else "partner")
        self.signs = signs
        self.fields["picture"].widget.attrs["accept"] = "image/png,image/jpeg,image/webp"
        if not signs:
            del self.fields["title"]
            self.fields["picture"].label = _("Logo (optional)")


class ParticipantForm(forms.ModelForm):
    skills = forms.MultipleChoiceField(
        label=_("How will you help?"), widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Participant
        fields = ["name", "skills", "contact"]
        field_classes = {"name": Line, "contact": Line}
        help_texts = {"contact": _("Only the coordinators see it.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        goals, is_in_care = self.instance.campaign.goals, bool(self.instance.speaker_id)
        offered = [each for each in goals if each in VOICE_SKILLS or not is_in_care]
        self.fields["skills"].choices = [(each, each.label) for each in offered]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        if problem := lettering.unprintable(name := self.cleaned_data["name"]):
            raise forms.ValidationError(problem)
        return str(name)


class JoinForm(ParticipantForm):
    is_listed = forms.BooleanField(
        label=_("Show this name on the campaign's public list"),
        help_text=_("Someone could guess from it which voice is yours. Minors are never shown."),
        required=False,
    )

    class Meta(ParticipantForm.Meta):
        fields = [*ParticipantForm.Meta.fields, "is_listed"]


class VoucherRulesForm(forms.ModelForm):
    class Meta:
        model = Campaign
        fields = vouchers.RULES
        field_classes = {"currency": Line}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for skill in set(Skill).difference(self.instance.goals):
            del self.fields[f"pay_{skill}"]
