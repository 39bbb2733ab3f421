"""What must exist before the site's processes start."""

from django.core.management import call_command

from rimay.celery import open_broker


def prepare_to_serve() -> None:
    call_command("collectstatic", interactive=False, verbosity=0, ignore=["rest_framework"])
    open_broker()
