from django.urls import path

from recsite.portability import api
from recsite.portability.private_movies import api as private

urlpatterns = [
    path("imports/", api.ImportsView.as_view()),
    path("imports/<id:import_id>/", api.ImportView.as_view()),
    path("imports/<id:import_id>/answers/", api.ImportAnswersView.as_view()),
    path("imports/<id:import_id>/undo/", api.ImportUndoView.as_view()),
    path("imports/<id:import_id>/rows/", api.ImportRowsView.as_view()),
    path("imports/<id:import_id>/rows/<id:row_id>/", api.ImportRowView.as_view()),
    path("imports/<id:import_id>/rows/<id:row_id>/add-movie/", api.ImportRowMovieView.as_view()),
    path("imports/<id:import_id>/add-missing/", api.ImportMissingView.as_view()),
    path("private-movies/", private.PrivateMoviesView.as_view()),
    path("private-movies/<id:private_movie_id>/", private.PrivateMovieView.as_view()),
    path("private-movies/<id:private_movie_id>/merge/", private.PrivateMovieMergeView.as_view()),
    path("export/", api.ExportView.as_view()),
]
