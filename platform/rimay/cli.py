"""The `rimay` command."""

import os
import sys

from speech.errors import InputError


def use_settings() -> None:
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
