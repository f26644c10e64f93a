from django.contrib import admin
from django.urls import include, path

from recsite.web import home_screen

admin.autodiscover()

urlpatterns = [
    path("manifest.webmanifest", home_screen.manifest, name="manifest"),
    path("service-worker.js", home_screen.service_worker, name="service_worker"),
    path("admin/", include("recommender.dashboard.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("recsite.web.api.urls")),
    path("", include("recsite.web.account_urls")),
    path("", include("recsite.portability.urls")),
    path("", include("recsite.web.pages.urls")),
]
