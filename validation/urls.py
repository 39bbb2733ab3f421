from django.urls import path

from validation import api, spelling_views, views

urlpatterns = [
    path("listen/", views.listen, name="listen"),
    path("write/", views.write, name="write"),
    path("manage/ties/", views.ties, name="ties"),
    path("manage/rules/", views.rules, name="rules"),
    path("manage/spelling/", spelling_views.spelling, name="spelling"),
    path("manage/spelling/<int:rule>/remove/", spelling_views.remove_rule, name="remove_rule"),
    path("manage/reports/", views.open_reports, name="reports"),
    path("manage/reports/<int:report>/uphold/", views.decide, {"uphold": True}, name="uphold"),
    path("manage/reports/<int:report>/dismiss/", views.decide, {"uphold": False}, name="dismiss"),
    path("api/listening/next/", api.NextToJudge.as_view()),
    path("api/writing/next/", api.NextText.as_view()),
    path("api/segments/<int:segment>/vote/", api.CastVote.as_view()),
    path("api/segments/<int:segment>/transcript/", api.Propose.as_view()),
    path("api/transcripts/<int:transcript>/review/", api.Review.as_view()),
    path("api/prompts/<int:prompt>/report/", api.ReportPrompt.as_view()),
    path("api/recordings/<uuid:recording>/report/", api.ReportRecording.as_view()),
]
