"""The next prompt, clip and segment on PostgreSQL, with 10,000 recordings and with a million.

python -m tests.stack python -m benchmarks.million
"""

import statistics
import time
from collections.abc import Callable

from benchmarks import simulation  # isort: skip

from django.core.cache import cache
from django.db import connection
from rest_framework.test import APIClient

from community.models import Account, Consent, Role, Speaker
from recordings.models import Prompt, Recording, Segment
from tests import factories as make
from validation.models import Transcript, Vote

COPIED = [Account, Speaker, Consent, Prompt, Recording, Segment, Transcript, Vote]
DISTINCT = {"username": "username || '-' || n", "uuid": "gen_random_uuid()", "key": "md5(key || n)"}
DISTINCT |= {"client_id": "md5(client_id || n)"}
STEP, CALLS = 100_000, 40


def multiply(times: int) -> None:
    """Copy the site's people, prompts and work, so that each has the same shape as before."""
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")  # No check of foreign keys.
        for model in COPIED:
            fields, table = model._meta.concrete_fields, model._meta.db_table
            values = [
                f'"{each.column}" + n * {STEP}'
                if each.primary_key or each.related_model in COPIED
                else DISTINCT.get(each.column, f'"{each.column}"')
                for each in fields
            ]
            columns = ", ".join(f'"{each.column}"' for each in fields)
            copies = f"SELECT {', '.join(values)} FROM generate_series(1, {times - 1}) n, {table}"
            cursor.execute(f"INSERT INTO {table} ({columns}) {copies} ORDER BY 1")


def calls() -> dict[str, Callable[[], object]]:
    who, client = make.actor(Role.VALIDATOR), APIClient(SERVER_NAME="localhost")
    client.force_login(who.account)
    voice = make.speaker(who)
    prompts = f"/api/prompts/next/?speaker={voice.uuid}&kind=sentence&count=30"

    def for_newcomer() -> object:
        Speaker.objects.filter(pk=voice.pk).update(split="")
        return client.get(prompts).json()[0]

    def segment() -> object:
        Segment.objects.filter(held_by=who.account).update(held_by=None, held_until=None)
        return client.post("/api/writing/next/", format="json").json()["segment"]

    return {
        "Next prompts": lambda: client.get(prompts).json()[0],
        "A newcomer's first prompts": for_newcomer,
        "Next 30 clips": lambda: client.post("/api/listening/next/", {"count": 30}, "json").json()[
            0
        ],
        "Next segment, in a new answer": segment,
    }


def report() -> None:
    cache.clear()
    connection.cursor().execute("VACUUM ANALYZE")
    print(Recording.objects.count(), "recordings")
    for name, call in calls().items():
        times = []
        for _ in range(CALLS):
            started = time.perf_counter()
            call()
            times.append(1000 * (time.perf_counter() - started))
        print(f"  {name:32}median {statistics.median(times):6.1f} ms, first {times[0]:.0f}")


if __name__ == "__main__":
    simulation.fill(8334, share=0.01)
    report()
    multiply(100)
    report()
