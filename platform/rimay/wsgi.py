import sys

from django.core.wsgi import get_wsgi_application

import rimay.preloaded  # noqa: F401

application = get_wsgi_application()
# A thread that holds the database waits this long for the interpreter after every query.
sys.setswitchinterval(0.0005)
