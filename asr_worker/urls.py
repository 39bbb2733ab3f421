from django.urls import path

from asr_worker import views
from asr_worker.long_recordings import views as long

urlpatterns = [
    path("benchmark/", views.benchmark, name="benchmark"),
    path("benchmark/results.json", views.benchmark_json, name="benchmark_json"),
    path("listen/lines/", long.check_line, name="check_lines"),
    path("listen/lines/<int:line>/", long.check_line, name="check_line"),
    path("listen/lines/<int:line>/audio/", long.excerpt, name="excerpt"),
    path("manage/long/", long.long_recordings, name="long_recordings"),
    path("manage/long/<int:long>/", long.long_recording, name="long_recording"),
    path("manage/long/<int:long>/accept/", long.accept, name="accept_long"),
    path("manage/long/<int:long>/delete/", long.delete, name="delete_long"),
    path("manage/models/", views.models, name="models"),
    path("manage/models/<int:model>/use/", views.use, name="use_model"),
    path("manage/training/<int:run>/stop/", views.stop, name="stop_training"),
]
