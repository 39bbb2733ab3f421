import gc
import sys

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from rimay.cli import use_settings

use_settings()
application = get_wsgi_application()
# Load every view before the workers fork, and keep the collector from walking them ever after.
reverse("home")
gc.freeze()
# A thread that holds the database waits this long for the interpreter after every query.
sys.setswitchinterval(0.0005)
