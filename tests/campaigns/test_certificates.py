import pypdfium2
import pytest

from campaigns import certificate_pdf, certificate_texts, certificates
from campaigns.models import Certificate
from community.models import Wording
from community.refusals import RefusedError
from recordings.models import Recording
from tests import factories as make
from tests import pdfs

pytestmark = pytest.mark.django_db
LONG_NAME = "María de los Ángeles Ñusta Q'urich'aska Güisa Choquehuanca de Ccallohuanca y Núñez"


def url_of(certificate):
    return (
        f"/campaigns/{certificate.participant.campaign_id}/certificates/{certificate.pk}/download/"
    )


def test_a_certificate_is_in_both_languages_and_its_code_verifies_it_until_revoked(client_of):
    campaign, chief, owner = make.campaign(), make.coordinator(), make.actor()
    campaign.backers.create(signs=False, name="Ayllu", png=pdfs.logo())
    campaign.backers.create(signs=True, name="Hatun Kamachiq", title="Decanato", png=pdfs.logo())
    make.finisher(campaign, owner, name=LONG_NAME)
    assert [certificates.issue(chief, campaign) for _ in range(2)] == [1, 0]
    certificate = Certificate.objects.get()

    ((text, address),) = pdfs.pages(client_of(owner).get(url_of(certificate)).content)
    for words in (LONG_NAME, "Riqsichiy qillqa · Certificado", "Oraciones leídas: 1+", "Decanato"):
        assert words in text
    assert len(certificate.token) >= 22
    assert LONG_NAME.replace("'", "&#x27;") in client_of().get(address).text
    assert client_of().get(address[:-2] + "/").status_code == 404
    assert client_of(make.validator()).get(url_of(certificate)).status_code == 404
    assert client_of().get(f"/logos/{campaign.signatories.get().pk}.png").status_code == 404

    certificates.revoke(chief, campaign, certificate.pk)
    revoked = client_of().get(address)
    assert (revoked.status_code, "Ángeles" in revoked.text) == (410, False)
    assert client_of(owner).get(url_of(certificate)).status_code == 404
    assert certificates.issue(chief, campaign) == 0
    assert certificates.issue(chief, campaign, certificate.participant_id) == 1


def test_all_who_qualify_get_one_with_or_without_an_account(client_of):
    campaign, chief, carer = make.campaign(goal_speaking=1), make.coordinator(), make.actor()
    elder = make.speaker(carer, in_care=True)
    make.votes(make.recording(carer, voice=elder), True, True)
    form = {"name": "Hatun Mama", "skills": ["reading", "speaking"]}
    client_of(carer).post(f"/campaigns/{campaign.pk}/join/{elder.uuid}/", form, format="multipart")
    make.finisher(campaign, name="Wayna")
    with pytest.raises(RefusedError, match="not finished"):
        certificates.issue(chief, campaign, make.participant(campaign).pk)
    assert certificates.issue(chief, campaign) == 1
    campaign.participants.update(state="confirmed")
    assert certificates.issue(chief, campaign) == 1
    answer = make.votes(make.answer(carer, voice=elder), True)
    Recording.objects.filter(pk=answer.pk).update(duration_ms=60_000)
    assert certificates.issue(chief, campaign) == 1

    everyone = client_of(chief).get(f"/manage/campaigns/{campaign.pk}/certificates/download/")
    (first, _), (second, _) = pdfs.pages(everyone.content)
    assert "Hatun Mama" in first and "Minutos de respuestas: 1+" in first and "Wayna" in second
    assert client_of(carer).get(url_of(Certificate.objects.latest("pk"))).status_code == 200
    assert "Hatun Mama" in client_of(chief).get("/manage/log/").text


def test_the_longest_texts_stay_on_the_page_and_a_review_removes_the_warning():
    campaign = make.campaign(name="Ñ" * 100)
    for signs in [False] * 8 + [True] * 4:
        campaign.backers.create(signs=signs, name="Universidad " * 8, title="W" * 100)
    certificate = Certificate(pk=1, name="W" * 150, goals=campaign.goals)

    def text():
        content = certificate_pdf.render(campaign, [certificate], str)
        letters = pypdfium2.PdfDocument(content)[0].get_textpage()
        boxes = [letters.get_rect(each) for each in range(letters.count_rects())]
        assert all(30 < left < right < certificate_pdf.WIDTH - 30 for left, _, right, _ in boxes)
        return letters.get_text_range()

    assert "computadora" in text()
    for original in certificate_texts.unreviewed(campaign):
        Wording.objects.create(original=original, text=original, is_approved=True)
    assert "computadora" not in text()
    Wording.objects.all().delete()
    assert "computadora" in text()


def test_a_name_that_would_print_with_holes_is_refused_when_it_is_typed(client_of):
    form, url = {"name": "Runa 🦙", "skills": ["reading"]}, f"/campaigns/{make.campaign().pk}/join/"
    page = client_of(make.actor()).post(url, form, format="multipart").text
    assert "cannot show these characters: 🦙" in page
