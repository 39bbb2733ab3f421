import pytest

from community.refusals import RefusedError
from recordings.models import Prompt
from tests import factories as make
from validation import proposals
from validation.models import Proposal

pytestmark = pytest.mark.django_db


def test_a_proposal_needs_cc0_and_another_persons_review(client_of):
    author, reviewer = make.validator(), make.validator()
    make.prompt("Allinmi.")
    form = {
        "kind": "sentence",
        "text": "Wasiy hatunmi.\nallinmi\n...\nMana allin",
        "domain": "Wasi",
    }
    client_of(author).post("/propose/", form, format="multipart")
    assert not Proposal.objects.exists()
    page = client_of(author).post("/propose/", form | {"is_given": "on"}, format="multipart").text
    assert "It is here already." in page and "It has no words." in page
    good, bad = Proposal.objects.order_by("pk")
    assert Prompt.objects.count() == 1
    with pytest.raises(RefusedError, match="Someone else"):
        proposals.decide(author, good.pk, good.text)
    for proposal, text in [(good, "Wasiyqa hatunmi."), (bad, None), (bad, "Mana allin")]:
        proposals.decide(reviewer, proposal.pk, text)
    added = Prompt.objects.latest("pk")
    assert (added.text, added.domain, bool(added.split)) == ("Wasiyqa hatunmi.", "Wasi", True)
    assert author.account.username not in added.source


def test_one_person_cannot_flood_the_reviewers():
    lines = "\n".join(f"rimay {each}" for each in range(proposals.MOST_WAITING + 1))
    with pytest.raises(RefusedError, match="Up to 200"):
        proposals.propose(make.actor(), "sentence", lines)
