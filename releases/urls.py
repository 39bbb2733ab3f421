from django.urls import path

from community.access import public
from releases import api, views

urlpatterns = [
    path("downloads/", views.downloads, name="downloads"),
    path("downloads/withdrawn.tsv", views.withdrawn, name="withdrawn"),
    path("downloads/<int:number>/", views.downloads, name="release"),
    path("downloads/<int:number>/<str:name>", views.download, name="download"),
    path("downloads/<int:number>/samples/<int:recording>/", views.sample, name="sample"),
    path("manage/release/", views.build_now, name="build_release"),
    path("manage/release/<int:number>/name/", views.name_release, name="name_release"),
    path("api/releases/", public(api.Releases.as_view()), name="releases"),
]
