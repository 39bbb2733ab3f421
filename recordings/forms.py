from django import forms
from django.utils.translation import gettext_lazy as _

from recordings.models import Kind
from recordings.prompt_import import LARGEST_FILE


class PromptsForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("What are they?"),
        choices=Kind.choices,
        initial=Kind.SENTENCE,
        widget=forms.RadioSelect,
    )
    text = forms.CharField(
        label=_("Type or paste them, one on each line"),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "spellcheck": "false"}),
    )
    file = forms.FileField(
        label=_("Or choose a file"), required=False, help_text=_("Text, CSV or Excel, up to 16 MB.")
    )
    source = forms.CharField(
        label=_("Who wrote them? (optional)"),
        required=False,
        max_length=200,
        help_text=_("This is published. Add only texts that their authors give under CC0."),
    )

    def clean(self) -> None:
        file, text = self.cleaned_data.get("file"), self.cleaned_data.get("text", "")
        if file and file.size > LARGEST_FILE:
            megabytes = {"size": LARGEST_FILE // 1024**2}
            self.add_error("file", _("The file is larger than %(size)d MB.") % megabytes)
        elif not self.errors and bool(file) == bool(text.strip()):
            self.add_error(None, _("Either type the prompts or choose a file."))

    def content(self) -> tuple[bytes, str]:
        """Return what was sent as a file's bytes and name."""
        if file := self.cleaned_data["file"]:
            return file.read(), file.name
        return self.cleaned_data["text"].encode(), "typed.txt"
