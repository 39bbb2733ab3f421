"""Schemathesis against the API, in this process, with real rows behind some of its guesses."""

import json
import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from community import tokens
from tests import factories as make
from validation import transcribing

EXAMPLES = int(os.environ.get("RIMAY_TEST_EXAMPLES", 15))


@pytest.fixture
def _one_connection(db):
    for each in (request_started, request_finished):
        each.disconnect(close_old_connections)
    yield
    for each in (request_started, request_finished):
        each.connect(close_old_connections)


@pytest.mark.usefixtures("_one_connection")
def test_no_call_gives_a_server_error():
    chief, written = make.coordinator(), make.cleared(seconds=3)
    proposal = transcribing.propose(make.validator(), written.pk, "huk iskay")
    segments = [written.pk, make.cleared(seconds=3).pk, make.recording().segments.get().pk]
    real = {"segment": segments, "transcript": [proposal.pk], "prompt": [make.prompt().pk]}
    real |= {"speaker": [str(make.speaker(chief).uuid)], "recording": [str(written.recording.uuid)]}
    real |= {"seen": [proposal.pk], "screen": ["read"]}
    headers = {"Authorization": f"Bearer {tokens.create(chief.account, 'fuzz')}"}
    described = OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True))
    schema = schemathesis.openapi.from_dict(json.loads(described))
    schema.app = get_wsgi_application()
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) > 25

    for operation in operations:

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
        @given(st.one_of([operation.as_strategy(mode) for mode in GenerationMode]), st.randoms())
        def call(case, chance):
            for values in (case.path_parameters, case.query, case.body):
                for name in real.keys() & values if isinstance(values, dict) else ():
                    values[name] = chance.choice([*real[name] * 4, values[name]])
            with transaction.atomic():
                response = case.call(headers=headers, base_url="http://localhost")
                transaction.set_rollback(True)
            case.validate_response(response, checks=[not_a_server_error])

        call()
