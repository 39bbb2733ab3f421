from django.urls import path

from community import views

urlpatterns = [
    path("setup/<slug:token>/", views.SetupView.as_view(), name="setup"),
    path("consent/", views.consent, name="consent"),
    path("consent/<uuid:speaker>/", views.consent, name="consent"),
    path("me/speakers/<uuid:speaker>/", views.edit_speaker, name="speaker"),
    path("manage/people/", views.people, name="people"),
    path("manage/people/<int:account>/role/<int:role>/", views.change_role, name="role"),
]
