from typing import Any

from django import forms
from django.db import transaction

from community.models import Language
from validation.verdicts import recount_read_clips


class RulesForm(forms.ModelForm):
    class Meta:
        model = Language
        fields = ["name", "alphabet", "quorum", "waiting_days"]

    @transaction.atomic
    def save(self, commit: bool = True) -> Any:
        language = super().save(commit)
        if "quorum" in self.changed_data:
            recount_read_clips(language)
        return language
