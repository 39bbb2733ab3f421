import pytest
from django.db.models import F

from community import prepared
from recordings.models import Recording
from tests import factories as make

pytestmark = pytest.mark.django_db


def taken(actor, but, *, most):
    own = Recording.objects.filter(taken_by=actor.account, language=actor.language)
    return own.exclude(pk__in=but).annotate(text=F("prompt__text")).order_by("pk")[:most]


def test_a_prepared_query_gives_what_its_queryset_does_for_each_caller():
    people, fast = [make.actor(), make.actor()], prepared.rows(taken)
    ids = [make.recording(who).pk for who in people * 2]

    def fields(rows):
        return [
            [getattr(e, name) for name in ("uuid", "created_at", "is_copy", "text")] for e in rows
        ]

    for who in people:
        for but, most in [([], 5), ([], 1), (ids[:1], 5), (ids[1:2], 5), ([*ids[:2], 10**30], 5)]:
            assert fields(fast(who, but, most=most)) == fields(taken(who, but[:2], most=most)) != []


def test_a_query_that_can_match_nothing_is_not_run(django_assert_num_queries):
    with django_assert_num_queries(0):
        assert prepared.rows(lambda ids: Recording.objects.filter(pk__in=ids))([]) == []
