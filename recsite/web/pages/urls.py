from django.urls import path

from catalog.covers import views
from recsite.web.pages import catalogue, library, marks, movie, nights, picks, taste, undoing, voting, why

urlpatterns = [
    path("", catalogue.home, name="home"),
    path("browse/", catalogue.browse, name="browse"),
    path("suggest/", catalogue.suggest, name="suggest"),
    path("people/<int:pk>/", catalogue.person, name="person"),
    path("genres/<str:slug>/", catalogue.genre, name="genre"),
    path("covers/<int:pk>.svg", views.cover, name="cover"),
    # Cards add "why/" and "mark/" to a film's address, which is quicker than reversing each.
    path("films/<int:pk>/", movie.movie, name="movie"),
    path("films/<int:pk>/why/", why.why, name="why"),
    path("films/<int:pk>/mark/", marks.mark, name="mark"),
    path("films/<int:pk>/not-watched/", voting.decline_rating, name="decline_rating"),
    path("marks/undo/", undoing.undo, name="undo"),
    path("for-you/", picks.for_you, name="for_you"),
    path("welcome/", picks.onboarding, name="onboarding"),
    path("ratings/", library.ratings, name="ratings"),
    path("watchlist/", library.watchlist, name="watchlist"),
    path("hidden/", library.hidden, name="hidden"),
    path("taste/", taste.taste, name="taste"),
    path("taste/corrections/", taste.correct, name="correct_taste"),
    path("taste/corrections/<int:pk>/undo/", taste.undo, name="undo_correction"),
    path("nights/", nights.nights, name="movie_nights"),
    path("nights/<int:pk>/", nights.night, name="movie_night"),
    path("nights/<int:pk>/renew/", nights.renew, name="renew_invitation"),
    path("nights/<int:pk>/leave/", nights.leave, name="leave_night"),
    path("nights/<int:pk>/ballot/", voting.ballot, name="ballot"),
    path("nights/<int:pk>/vote/", voting.vote, name="vote"),
    path("nights/<int:pk>/choose/", voting.choose, name="choose_winner"),
    path("nights/<int:pk>/reopen/", voting.reopen, name="reopen_vote"),
    path("nights/<int:pk>/next/", voting.start_next, name="start_next_vote"),
    path("nights/<int:pk>/share/", voting.share, name="share_watchlist"),
    path("nights/<int:pk>/child/", voting.bring_child, name="bring_child"),
    path("nights/join/<slug:invitation>/", nights.join, name="join_night"),
]
