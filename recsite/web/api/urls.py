"""Every endpoint under /api/v1/."""

from django.urls import URLPattern, URLResolver, include, path

from catalog.api import lists, ratings
from catalog.api import movies as catalogue
from recommender.api import changes, movie_nights, movies, recommendations, taste, training, voting
from recsite.accounts.api import account as accounts
from recsite.accounts.api import children
from recsite.membership.api import AccountDeletionView
from recsite.membership.children import ChildDeletionView, ChildExportView
from recsite.web.api import docs

app_name = "api"
urlpatterns: list[URLPattern | URLResolver] = [
    path("site/", accounts.SiteView.as_view()),
    path("auth/register/", accounts.RegisterView.as_view()),
    path("auth/login/", accounts.LoginView.as_view()),
    path("auth/code/", accounts.CodeView.as_view()),
    path("auth/logout/", accounts.LogoutView.as_view()),
    path("auth/switch-back/", children.SwitchBackView.as_view()),
    path("auth/tokens/", accounts.TokensView.as_view()),
    path("auth/tokens/<id:token_id>/", accounts.TokenView.as_view()),
    path("auth/password-reset/", accounts.ResetMailView.as_view()),
    path("auth/password-reset/confirm/", accounts.ResetView.as_view()),
    path("me/", accounts.MeView.as_view()),
    path("me/email/", accounts.EmailView.as_view()),
    path("me/email/confirm/", accounts.EmailConfirmationView.as_view()),
    path("me/language/", accounts.LanguageView.as_view()),
    path("me/password/", accounts.PasswordView.as_view()),
    path("me/pin/", children.PinView.as_view()),
    path("me/delete/", AccountDeletionView.as_view()),
    path("children/", children.ChildrenView.as_view()),
    path("children/<id:child_id>/", children.ChildView.as_view()),
    path("children/<id:child_id>/tokens/", children.ChildTokenView.as_view()),
    path("children/<id:child_id>/export/", ChildExportView.as_view()),
    path("children/<id:child_id>/delete/", ChildDeletionView.as_view()),
    path("movies/", movies.MoviesView.as_view(), name="movies"),
    path("movies/filters/", catalogue.FiltersView.as_view()),
    path("movies/<id:movie_id>/", movies.MovieView.as_view()),
    path("movies/<id:movie_id>/cover/", movies.CoverView.as_view()),
    path("movies/<id:movie_id>/similar/", movies.SimilarMoviesView.as_view()),
    path("movies/<id:movie_id>/explanation/", movies.ExplanationView.as_view()),
    path("people/", catalogue.PeopleView.as_view()),
    path("people/<id:person_id>/", catalogue.PersonView.as_view()),
    path("ratings/", ratings.RatingsView.as_view()),
    path("ratings/batch/", changes.RatingBatchView.as_view()),
    path("ratings/<id:movie_id>/", ratings.RatingView.as_view()),
    path("changes/", changes.ChangesView.as_view()),
    path("recommendations/", recommendations.RecommendationsView.as_view()),
    path("for-you/", recommendations.ForYouView.as_view()),
    path("shelves/", recommendations.ShelvesView.as_view()),
    path("watchlist/", recommendations.WatchlistView.as_view()),
    path("watchlist/<id:movie_id>/", lists.WatchlistEntryView.as_view()),
    path("hidden/", lists.HiddenMoviesView.as_view()),
    path("hidden/<id:movie_id>/", lists.HiddenMovieView.as_view()),
    path("onboarding/", taste.OnboardingView.as_view()),
    path("onboarding/<id:movie_id>/", taste.AnswerView.as_view()),
    path("taste/", taste.TasteView.as_view()),
    path("taste/corrections/", taste.CorrectionsView.as_view()),
    path("taste/corrections/<id:correction_id>/", taste.CorrectionView.as_view()),
    path("movie-nights/", movie_nights.NightsView.as_view()),
    path("movie-nights/join/", movie_nights.JoinNightView.as_view()),
    path("movie-nights/<id:night_id>/", movie_nights.NightView.as_view()),
    path("movie-nights/<id:night_id>/picks/", movie_nights.NightPicksView.as_view()),
    path("movie-nights/<id:night_id>/invitation/", movie_nights.NightInvitationView.as_view()),
    path("movie-nights/<id:night_id>/leave/", movie_nights.LeaveNightView.as_view()),
    path("movie-nights/<id:night_id>/children/<id:child_id>/", movie_nights.NightChildView.as_view()),
    path("movie-nights/<id:night_id>/watchlist/", voting.SharedWatchlistView.as_view()),
    path("movie-nights/<id:night_id>/ballot/", voting.BallotView.as_view()),
    path("movie-nights/<id:night_id>/votes/<id:movie_id>/", voting.VoteView.as_view()),
    path("movie-nights/<id:night_id>/winner/", voting.WinnerView.as_view()),
    path("rating-requests/", voting.RatingRequestsView.as_view()),
    path("rating-requests/<id:movie_id>/", voting.RatingRequestView.as_view()),
    path("training/runs/", training.RunsView.as_view()),
    path("training/runs/<id:run_id>/", training.RunView.as_view()),
    path("training/runs/<id:run_id>/cancel/", training.CancelRunView.as_view()),
    path("training/evaluations/", training.EvaluationsView.as_view()),
    path("training/evaluations/<id:evaluation_id>/", training.EvaluationView.as_view()),
    path("training/report/", training.ReportView.as_view()),
    path("", include("recsite.portability.api_urls")),
    path("schema/", docs.SchemaView.as_view(), name="schema"),
    path("docs/", docs.docs, name="docs"),
]
