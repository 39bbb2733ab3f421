"""Importing this loads the whole site, to be shared by the processes that are forked from it."""

import gc

import django
from django.urls import reverse

from rimay.cli import use_settings

use_settings()
django.setup()
# Load every view, and keep the collector from walking them ever after.
reverse("home")
gc.freeze()
