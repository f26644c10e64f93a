from catalog.ratings.lists import (
    MovieMarks,
    add_to_watchlist,
    hide_movie,
    read_marks,
    remove_from_watchlist,
    unhide_movie,
)
from catalog.ratings.writing import rate_movie, rate_roughly
from tests.factories import make_movie


def test_marks_are_the_members_own(member, stranger):
    movie, other = make_movie(), make_movie()
    rate_movie(user=member, movie=movie, stars=4.5)
    rate_roughly(user=member, movie=other, liked=False)
    for reason in ("not_interested", "seen"):
        add_to_watchlist(user=member, movie=movie)
        hide_movie(user=member, movie=other, reason=reason)

    first, second = read_marks(member, [movie.pk, other.pk]).values()

    assert (first.rating.shown_stars, first.on_watchlist, first.hidden) == (4.5, True, None)
    assert first.rating.rated_at == member.ratings.get(movie=movie).rated_at
    assert (second.rating.verdict, second.on_watchlist, second.hidden) == ("dislike", False, "seen")
    assert read_marks(stranger, [movie.pk]) == {movie.pk: MovieMarks()}


def test_saving_and_hiding_can_be_undone(member):
    movie = make_movie()
    add_to_watchlist(user=member, movie=movie)
    hide_movie(user=member, movie=movie, reason="seen")

    remove_from_watchlist(user=member, movie=movie)
    unhide_movie(user=member, movie=movie)

    assert read_marks(member, [movie.pk]) == {movie.pk: MovieMarks()}
