from django.urls import path

from asr_worker import views

urlpatterns = [
    path("benchmark/", views.benchmark, name="benchmark"),
    path("benchmark/results.json", views.benchmark_json, name="benchmark_json"),
    path("manage/models/", views.models, name="models"),
    path("manage/models/<int:model>/use/", views.use, name="use_model"),
    path("manage/training/<int:run>/stop/", views.stop, name="stop_training"),
]
