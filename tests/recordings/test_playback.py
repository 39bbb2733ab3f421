import pytest

from tests import factories as make
from tests import sounds
from validation.reports import report_recording

pytestmark = pytest.mark.django_db


def test_who_hears_an_unreleased_recording(client_of):
    carer = make.actor()
    recording = make.recording(carer, voice=make.speaker(carer, in_care=True))
    people = [None, make.actor(), carer, make.validator(), make.coordinator()]
    urls = [
        f"/api/recordings/{recording.uuid}/audio/",
        f"/api/segments/{recording.segments.get().pk}/audio/",
    ]

    def statuses():
        return {tuple(client_of(who).get(url).status_code for who in people) for url in urls}

    assert statuses() == {(403, 404, 200, 200, 200)}
    report_recording(carer, recording.uuid, "private")
    assert statuses() == {(403, 404, 200, 404, 200)}
    assert client_of().get(f"/{recording.mp3.name}").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status", "part"),
    [
        ({"Accept": "audio/*"}, 200, slice(None)),
        ({"Range": "bytes=0-1"}, 206, slice(2)),
        ({"Range": "bytes=100-"}, 206, slice(100, None)),
        ({"Range": "bytes=100-99999999"}, 206, slice(100, None)),
        ({"Range": "bytes=-50"}, 206, slice(-50, None)),
        ({"Range": "bytes=99999999-"}, 416, slice(0)),
        ({"Range": "lines=1-2"}, 200, slice(None)),
        ({"Range": "bytes=0-1", "If-Range": '"older"'}, 200, slice(None)),
    ],
)
def test_ranges(client_of, headers, status, part):
    person = make.actor()
    recording = make.recording(person)
    response = client_of(person).get(f"/api/recordings/{recording.uuid}/audio/", headers=headers)
    assert (response.status_code, response.getvalue()) == (status, recording.mp3.read()[part])


def test_a_segment_costs_only_its_own_bytes(client_of):
    segment = make.answer(seconds=70).segments.order_by("pk")[1]
    response = client_of(make.validator()).get(f"/api/segments/{segment.pk}/audio/")
    assert len(sounds.decoded(response.getvalue())) / 16 == pytest.approx(
        segment.duration_ms, abs=250
    )
