"""The real settings on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["RIMAY_DATA"] = tempfile.mkdtemp(prefix="rimay-test-")
os.environ["RIMAY_MORE_LANGUAGES"] = "aym,es"
atexit.register(shutil.rmtree, os.environ["RIMAY_DATA"], ignore_errors=True)

from rimay.settings import *  # noqa: F403
from rimay.settings import DATABASES, RIMAY_DATA, STORAGES

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in use: threads that race must meet SQLite's real locks.
    DATABASES["default"]["TEST"] = {"NAME": RIMAY_DATA / "test.sqlite3"}
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
