from typing import Any

from allauth.account import forms
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _


def _label(form: Any, **labels: str) -> None:
    """Use our own words: allauth has no Quechua."""
    for name, label in labels.items():
        form.fields[name].label = label
        form.fields[name].widget.attrs.pop("placeholder", None)


class SignupForm(forms.SignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = _("One word, with no spaces. It is never published.")
        self.fields["password1"].help_text = _("At least 8 characters.")
        self.order_fields(["username", "password1", "email"])
        _label(self, username=_("User name"), password1=_("Password"), email=_("E-mail (optional)"))


class LoginForm(forms.LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        link = (reverse("account_reset_password"), _("I forgot my password"))
        self.fields["password"].help_text = format_html('<a href="{}">{}</a>', *link)
        _label(self, login=_("User name"), password=_("Password"))
