import re

import pytest

from tests import factories as make


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        ("/manage/", ["/manage/", "/manage/"]),
        ("/manage/prompts/{prompt}/", ["/manage/", "/manage/prompts/"]),
        ("/me/tokens/", ["/me/"]),
    ],
)
def test_the_navigation_marks_the_section_that_a_page_is_in(db, client, path, marked):
    client.force_login(make.coordinator().account)
    page = client.get(path.format(prompt=make.prompt().pk)).text
    assert re.findall(r'href="([^"]+)" aria-current="(?:page|true)"', page) == marked
