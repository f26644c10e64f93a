"""A member who has one of everything, and a good request for each operation."""

from types import SimpleNamespace

from catalog.models import Import, ImportRow
from catalog.movies.private import add_private_movie
from catalog.movies.records import MovieRecord
from catalog.ratings.lists import add_to_watchlist, hide_movie
from recommender.feedback.corrections import correct_taste
from recommender.feedback.movie_nights import share_watchlist, start_night
from recommender.feedback.onboarding import answer_question
from recommender.feedback.voting import cast_vote
from recommender.models import Evaluation, TrainingRun
from recsite.accounts.addresses import confirmation_path
from recsite.accounts.children import add_child
from recsite.accounts.devices.authorizing import issue_code
from recsite.accounts.devices.tokens import create_token
from recsite.accounts.passwords import reset_path
from tests.factories import PASSWORD, rate
from tests.recsite.accounts.test_authorizing import CHALLENGE, VERIFIER


def furnish(owner, movie, others):
    """Give the owner private rows of every kind: about `movie`, and then as many again as `others`."""
    for film in (*others, movie):
        rate(owner, {film: 5})
        add_to_watchlist(user=owner, movie=film)
        hide_movie(user=owner, movie=film, reason="seen")
        answer_question(user=owner, movie=film, answer="not_seen")
        person = film.credits.earliest("id").person
        correction = correct_taste(user=owner, kind="actor", key=str(person.pk), effect="mute")
        token, _ = create_token(user=owner, name=film.title)
        night = start_night(user=owner, name=film.title)
        private = add_private_movie(
            user=owner, record=MovieRecord(f"Home video {film.pk}", 1931), anyway=True
        )
        share_watchlist(user=owner, night=night, shared=True)
        job = Import.objects.create(user=owner, file_name=film.title, status=Import.Status.DONE)
        run = TrainingRun.objects.create(trigger="staff", status="evaluated")
        evaluation = Evaluation.objects.create(run=run, settings={}, figures={})
    for line, film in enumerate((*others, movie)):
        row = ImportRow.objects.create(
            job=job,
            line=line,
            title=film.title,
            mark="rating",
            stars=4,
            outcome="ambiguous",
            candidates=[film.pk],
        )
    child = add_child(parent=owner, name="Mia", age=8)
    for film in (*others, movie)[-10:]:
        cast_vote(user=owner, night=night, movie=film, choice="for")
    ids = {
        "child_id": child.pk,
        "movie_id": movie.pk,
        "person_id": person.pk,
        "run_id": run.pk,
        "evaluation_id": evaluation.pk,
        "token_id": token.pk,
        "correction_id": correction.rule.pk,
        "night_id": night.pk,
        "import_id": job.pk,
        "row_id": row.pk,
        "private_movie_id": private.pk,
    }
    password, new_password = {"password": PASSWORD}, {"new_password": "seven quiet herons"}
    offline = {"movie_id": movie.pk, "stars": 1, "rated_at": "2024-05-01T20:30:00Z"}
    inputs = {
        "POST auth/register/": {"username": "newcomer"} | password,
        "POST auth/login/": {"username": owner.username} | password,
        "POST auth/code/": {
            "code": issue_code(user=owner, device="Pocket", challenge=CHALLENGE),
            "code_verifier": VERIFIER,
        },
        "POST auth/tokens/": password,
        "POST auth/password-reset/": {"email": "someone@example.org"},
        "POST auth/password-reset/confirm/": {"key": reset_path(owner).partition("=")[2]} | new_password,
        "PUT me/email/": {"email": "someone@example.org"} | password,
        "POST me/email/confirm/": {"key": confirmation_path(owner).partition("=")[2]},
        "POST me/password/": {"old_password": PASSWORD} | new_password,
        "PUT me/language/": {"language": "ko"},
        "PUT me/pin/": {"pin": "2580"} | password,
        "POST auth/switch-back/": password,
        "POST children/": {"name": "Leo", "age": 5},
        "PUT children/{child_id}/": {"name": "Mia", "age": 9},
        "POST me/delete/": password,
        "PUT ratings/{movie_id}/": {"stars": 1},
        "POST ratings/batch/": {"ratings": [offline]},
        "POST changes/": {
            "changes": [
                {
                    "kind": "watchlist",
                    "movie_id": movie.pk,
                    "value": None,
                    "changed_at": "2999-01-01T00:00:00Z",
                }
            ]
        },
        "PUT onboarding/{movie_id}/": {"answer": "dislike"},
        "POST taste/corrections/": {"kind": "actor", "key": str(person.pk), "effect": "never"},
        "GET movie-nights/join/": {"invitation": night.invitation},
        "POST movie-nights/join/": {"invitation": night.invitation},
        "PUT imports/{import_id}/rows/{row_id}/": {"movie_id": movie.pk},
        "POST private-movies/": {"title": "The Salt Orchard", "year": 2026},
        "POST private-movies/{private_movie_id}/merge/": {"movie_id": movie.pk},
    }
    return SimpleNamespace(owner=owner, child=child, ids=ids, inputs=inputs)
