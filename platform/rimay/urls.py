from django.urls import include, path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView

from community.access import public
from rimay import admin, demo, health, metrics, views, web_app

urlpatterns = [
    # Addresses are tried in order, and these are the busiest.
    path("", include("validation.urls")),
    path("", include("recordings.urls")),
    path("", views.home, name="home"),
    path("manage/", views.overview, name="overview"),
    path("manage/try-again/", views.try_again, name="try_again"),
    path("health/", health.check, name="health"),
    path("health/web/", health.check, {"parts": ["database"]}, name="health_of_web"),
    path("metrics", metrics.metrics, name="metrics"),
    path("phone/", web_app.phone, name="phone"),
    path("offline/", web_app.offline, name="offline"),
    path("sw.js", web_app.service_worker, name="service_worker"),
    path("manifest.json", web_app.manifest, name="manifest"),
    path("language/", public(set_language), name="set_language"),
    path("demo/<slug:username>/", demo.become, name="become"),
    path("api/schema/", public(SpectacularAPIView.as_view()), name="schema"),
    path("accounts/", include("allauth.account.urls")),
    path("admin/", admin.site.urls),
    path("", include("community.urls")),
    path("", include("releases.urls")),
    path("", include("asr_worker.urls")),
    path("", include("campaigns.urls")),
    path("", include("subtitles.urls")),
]
