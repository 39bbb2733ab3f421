from django.apps import AppConfig


class RimayConfig(AppConfig):
    name = "rimay"

    def ready(self) -> None:
        from rimay import celery, checks  # noqa: F401
