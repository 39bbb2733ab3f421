from django import forms
from django.utils.translation import gettext_lazy as _


class FilmForm(forms.Form):
    video = forms.FileField(label=_("The film"), help_text=_("MP4 plays in every browser."))
    speech = forms.ChoiceField(
        label=_("What do they speak in it?"),
        choices=[("spanish", _("Spanish")), ("quechua", _("Quechua"))],
        initial="spanish",
        widget=forms.RadioSelect,
    )
    spanish = forms.FileField(
        label=_("Its Spanish subtitles, if you have them"),
        help_text=_("SRT or VTT. They are faster, and have fewer mistakes."),
        required=False,
    )

    def clean(self) -> None:
        if self.cleaned_data.get("speech") == "quechua" and self.cleaned_data.get("spanish"):
            self.add_error("spanish", _("A film in Quechua needs no Spanish subtitles."))
