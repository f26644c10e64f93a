from django.urls import path

from recsite.portability import views
from recsite.portability.private_movies import views as private

urlpatterns = [
    path("import/", views.upload, name="import"),
    path("import/<int:pk>/", views.report, name="import_report"),
    path("import/<int:pk>/progress/", views.progress, name="import_progress"),
    path("import/<int:pk>/rows/", views.rows, name="import_rows"),
    path("import/<int:pk>/rows/<int:row_id>/", views.choose, name="import_choose"),
    path("import/<int:pk>/review/", views.review, name="import_review"),
    path("import/<int:pk>/undo/", views.undo, name="import_undo"),
    path("import/<int:pk>/add-missing/", views.add_missing, name="import_add_missing"),
    path("own-films/", private.index, name="private_movies"),
    path("own-films/add/", private.add, name="add_movie"),
    path("own-films/<int:pk>/merge/", private.merge, name="merge_private_movie"),
    path("own-films/<int:pk>/delete/", private.delete, name="delete_private_movie"),
    path("export/", views.export, name="export"),
]
