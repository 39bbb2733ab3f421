from django.urls import path

from recordings import api, my_voice, prompt_views, spoken_views, views
from recordings.models import Kind

urlpatterns = [
    path("read/", views.record, {"kind": Kind.SENTENCE}, name="read"),
    path("answer/", views.record, {"kind": Kind.QUESTION}, name="answer"),
    path("me/", my_voice.me, name="me"),
    path("me/leave/", my_voice.leave, name="leave"),
    path("me/speakers/<uuid:speaker>/leave/", my_voice.leave, name="leave"),
    path("me/speakers/<uuid:speaker>/download/", my_voice.download_all, name="download_voice"),
    path("me/recordings/<uuid:recording>/download/", my_voice.download_one, name="download_take"),
    path("manage/prompts/", prompt_views.prompts, name="prompts"),
    path("manage/prompts/load/<int:held>/", prompt_views.load),
    path("manage/prompts/<int:prompt>/", prompt_views.edit, name="prompt"),
    path(
        "manage/prompts/<int:prompt>/retire/",
        prompt_views.retire,
        {"is_retired": True},
        "retire_prompt",
    ),
    path(
        "manage/prompts/<int:prompt>/restore/",
        prompt_views.retire,
        {"is_retired": False},
        "restore_prompt",
    ),
    path("manage/spoken/", spoken_views.studio, name="studio"),
    path("spoken/<int:spoken>.mp3", spoken_views.play, name="spoken"),
    path("api/spoken/prompts/<int:prompt>/", spoken_views.SpokenVersion.as_view()),
    path("api/spoken/screens/<slug:screen>/", spoken_views.SpokenVersion.as_view()),
    path("api/recordings/<uuid:recording>/pieces/", api.TakePiece.as_view()),
    path("api/prompts/next/", api.NextPrompts.as_view()),
    path("api/prompts/<int:prompt>/skip/", api.SkipPrompt.as_view()),
    path("api/recordings/<uuid:recording>/", api.Take.as_view()),
    path("api/recordings/<uuid:recording>/audio/", api.RecordingAudio.as_view(), name="audio"),
    path("api/segments/<int:segment>/audio/", api.SegmentAudio.as_view(), name="segment_audio"),
]
