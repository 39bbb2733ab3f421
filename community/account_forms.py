from typing import Any

from allauth.account import forms
from django.utils.translation import gettext as _


class SignupForm(forms.SignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = _("One word, with no spaces. It is never published.")
        self.fields["password1"].help_text = _("At least 8 characters.")
        self.order_fields(["username", "password1", "email"])
