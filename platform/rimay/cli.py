"""The `rimay` command."""

import os
import sys

from speech.errors import InputError
from speech.processes import collect_seldom


def use_settings() -> None:
    collect_seldom()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rimay.settings")


def main() -> None:
    """Run a management command. A failure is one line and a non-zero exit."""
    use_settings()
    from django.core.management import execute_from_command_line

    try:
        execute_from_command_line(["rimay", *sys.argv[1:]])
    except InputError as error:
        sys.exit(f"rimay: {error}")
    except OSError as error:
        sys.exit(
            f"rimay: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}"
        )
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from botocore.exceptions import ClientError
        from django.core.exceptions import ImproperlyConfigured

        from jobs.outages import is_outage

        if not (is_outage(error) or isinstance(error, ClientError | ImproperlyConfigured)):
            raise
        sys.exit(f"rimay: {' '.join(str(error).split())}")
