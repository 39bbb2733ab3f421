from django.urls import path

from releases import views

urlpatterns = [
    path("downloads/", views.downloads, name="downloads"),
    path("downloads/<int:number>/<str:name>", views.download, name="download"),
    path("manage/release/", views.build_now, name="build_release"),
]
