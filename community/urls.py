from django.urls import path

from community import card_views, speaker_api, token_views, views, wording_views
from community.access import public

urlpatterns = [
    path("setup/<slug:token>/", public(views.SetupView.as_view()), name="setup"),
    path("consent/", views.consent, name="consent"),
    path("consent/another/", views.consent, {"is_new": True}, name="add_speaker"),
    path("consent/<uuid:speaker>/", views.consent, name="consent"),
    path("me/speakers/<uuid:speaker>/", views.edit_speaker, name="speaker"),
    path("me/tokens/", token_views.page, name="tokens"),
    path("me/tokens/<int:key>/remove/", token_views.remove, name="remove_token"),
    path("manage/people/", views.people, name="people"),
    path("manage/people/<int:account>/role/<int:role>/", views.change_role, name="role"),
    path("manage/people/cards/", card_views.print_cards, name="cards"),
    path("manage/people/<int:account>/card/", card_views.print_cards, name="cards"),
    path("manage/people/<int:account>/revoke/", card_views.revoke, name="revoke"),
    path("manage/people/<int:account>/password/", card_views.new_password, name="new_password"),
    path("card/<slug:code>/", card_views.sign_in, name="card"),
    path("wording/", wording_views.review, name="wording"),
    path("wording/qxp.po", wording_views.export, name="wording_export"),
    path("api/speakers/", speaker_api.Speakers.as_view()),
    path("api/speakers/<uuid:speaker>/", speaker_api.GiveConsent.as_view()),
    path(
        "api/speakers/<uuid:speaker>/consent/",
        speaker_api.SpokenConsent.as_view(),
        name="spoken_consent",
    ),
]
