"""Many signed-in people on a live site, each with a client as light as can be."""

import http.client
import json
import time
from urllib.parse import urlsplit
from uuid import uuid4

from urllib3 import encode_multipart_formdata

ENLIST = """
import json
from uuid import uuid4
from django.test import Client
from community.site import prepare_site, site_language
prepare_site()
from community.models import Language
from tests import factories as make
site_language(), Language.objects.update(waiting_days=0)
prompts = {kind: [make.prompt(kind=kind).pk for _ in range(PROMPTS)] for kind in make.Kind}
people = []
for role in ROLES:
    who, client = make.actor(role, username=uuid4().hex), Client()
    client.force_login(who.account)
    speaker = str(make.speaker(who).uuid)
    people.append([who.account.pk, client.cookies["sessionid"].value, speaker])
print(json.dumps([prompts, people]))
"""
_CSRF = "r" * 32


class Person:
    def __init__(self, url, account, session, speaker):
        self.account, self.speaker = account, speaker
        self.headers = {"Cookie": f"sessionid={session}; csrftoken={_CSRF}", "X-CSRFToken": _CSRF}
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)

    def once(self, method, path, body=None, content_type="application/json"):
        body = json.dumps(body) if isinstance(body, dict | list) else body
        try:
            self.connection.request(
                method, path, body, self.headers | {"Content-Type": content_type}
            )
            response = self.connection.getresponse()
            content = response.read()
        except OSError, http.client.HTTPException:
            self.connection.close()
            return 599, None
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(content) if is_json else content

    def until_answered(self, *call):
        """As a phone does, which keeps a take or a vote until the site has answered."""
        deadline = time.monotonic() + 180
        while (answer := self.once(*call))[0] >= 500:
            assert time.monotonic() < deadline, (call[:2], answer)
            time.sleep(0.3)
        return answer

    def take(self, prompt, audio):
        fields = {"speaker": self.speaker, "prompt": str(prompt), "audio": ("take", audio)}
        return "PUT", f"/api/recordings/{uuid4()}/", *encode_multipart_formdata(fields)


def enlist(site, roles, prompts=0):
    """Return new prompts' ids by kind, and a person for each role."""
    code = f"ROLES, PROMPTS = {[int(each) for each in roles]}, {prompts}\n{ENLIST}"
    made, people = json.loads(
        site.run("shell", "--no-imports", "-c", f"exec({code!r}, {{}})").stdout
    )
    return made, [Person(site.url, *each) for each in people]
