from django.urls import path

from subtitles import api, views

urlpatterns = [
    path("films/", views.own_films, name="films"),
    path("films/<int:film>/", views.film, name="film"),
    path("films/<int:film>/change/", views.change, name="change_film"),
    path("films/<int:film>/video/", views.video, name="film_video"),
    path("films/<int:film>/subtitles.<slug:ending>", views.download, name="subtitled"),
    path("api/films/<int:film>/subtitles/", api.Subtitles.as_view()),
    path("api/films/<int:film>/subtitles/<int:subtitle>/", api.OneSubtitle.as_view()),
]
