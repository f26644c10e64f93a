"""All that the site holds about a member, as one JSON document. `restoring` reads it back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.utils import timezone

from catalog.models import ImportRow, Movie, OutsideId, Person, Rating, of_visible_movies
from catalog.movies.private import private_movies
from catalog.ratings.writing import RATINGS
from recommender.engine.data import PEOPLE
from recommender.models import Winner
from recsite.accounts.models import User
from recsite.core.batches import batches

FORMAT, VERSION = "recsite", 1
# Ids that mean the same film on every site, the most trusted first.
SOURCES = (OutsideId.IMDB, OutsideId.TMDB, OutsideId.WIKIDATA, OutsideId.MOVIELENS)
_SAID_ELSEWHERE = (ImportRow.Outcome.UNCHANGED, ImportRow.Outcome.REPEAT)

Record = dict[str, Any]


def describe_movies(movie_ids: Iterable[int]) -> dict[int, Record]:
    """Name films so that another site can find them."""
    movies = {}
    for batch in batches(set(movie_ids)):
        ids: dict[int, dict[str, str]] = defaultdict(dict)
        outside = OutsideId.objects.filter(movie_id__in=batch, source__in=SOURCES).order_by("source", "id")
        for movie_id, source, value in outside.values_list("movie_id", "source", "value"):
            ids[movie_id].setdefault(source, value)
        fields = ("id", "title", "year", "imdb_id", "private_details", "genre_names", "runtime")
        for pk, title, year, imdb_id, private, *facts in Movie.all_objects.filter(pk__in=batch).values_list(
            *fields
        ):
            if imdb_id:  # Of several, the one that the film shows
                ids[pk][OutsideId.IMDB] = imdb_id
            movies[pk] = {"id": pk, "title": title, "year": year, "ids": ids[pk]}
            if private:
                movies[pk] |= _private_facts(private, *facts)
    return movies


def _private_facts(private: Record, genres: list[str], runtime: int | None) -> Record:
    """Give enough to add the film again."""
    details = {
        "genres": "|".join(genres),
        "directors": "|".join(private["directors"]),
        "runtime": str(runtime or ""),
    }
    original_title = next(iter(private["other_titles"]), "")
    return {"ids": private["ids"], "original_title": original_title, "details": details, "private": True}


def build_archive(user: User) -> Record:
    winners = of_visible_movies(Winner.objects.filter(night__guests=user), user)
    with_movies = {
        "ratings": [_rating(rating) for rating in user.ratings.order_by("movie_id")],
        "ratings_removed": _removed_ratings(user),
        "watchlist": user.watchlist.order_by("movie_id").values("movie", "added_at"),
        "hidden": user.hidden_movies.order_by("movie_id").values("movie", "reason", "hidden_at"),
        "not_seen": user.unseen_movies.order_by("movie_id").values("movie"),
        "tags": user.tags.order_by("id").values("movie", "text", "tagged_at"),
        "night_votes": user.night_votes.order_by("id").values("movie", "choice", "night__name"),
        "night_winners": winners.order_by("id").values("movie", "chosen_at", "night__name"),
        "rating_requests": user.rating_requests.order_by("id").values("movie", "due_at"),
        "picks_shown": user.impressions.order_by("id").values("movie", "reason_kind", "shown_at"),
    }
    lists: dict[str, list[Any]] = {name: list(records) for name, records in with_movies.items()}
    movies = describe_movies(record["movie"] for records in lists.values() for record in records)
    return {
        "format": FORMAT,
        "version": VERSION,
        "exported_at": timezone.now(),
        "account": _account(user),
        **{
            name: [
                record | {"movie": movies[record["movie"]]} for record in records if record["movie"] in movies
            ]
            for name, records in lists.items()
        },
        "private_movies": list(describe_movies(private_movies(user).values_list("id", flat=True)).values()),
        "taste_rules": _taste_rules(user),
        "waiting": _waiting(user),
        "imports": _imports(user),
        # Not the invitation, which lets its holder in, nor the other guests, who are other people.
        "movie_nights": list(user.movie_nights.order_by("id").values("name", "created_at")),
        "watchlist_shared_with": list(
            user.nights_with_watchlist.order_by("id").values_list("name", flat=True)
        ),
        "children": [build_archive(child) for child in user.children.order_by("id")],
    }


def write_time(moment: datetime) -> str:
    """Keep the microseconds, which Django's encoder would cut."""
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def _account(user: User) -> Record:
    fields = (
        "username",
        "email",
        "first_name",
        "last_name",
        "date_joined",
        "last_login",
        "is_staff",
        "language",
    )
    about = LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(User), object_id=str(user.pk)
    )
    return {name: getattr(user, name) for name in fields} | {
        "age": user.age,
        "groups": list(user.groups.order_by("name").values_list("name", flat=True)),
        "devices": list(user.tokens.order_by("id").values("name", "created_at", "last_used_at")),
        "sign_in_providers": list(
            user.socialaccount_set.order_by("id").values("provider", "uid", "date_joined", "extra_data")  # type: ignore[attr-defined]
        ),
        "staff_actions": [
            {"at": entry.action_time, "what": entry.get_change_message()} for entry in about.order_by("id")
        ],
    }


def _rating(rating: Rating) -> Record:
    return {
        "movie": rating.movie_id,
        "stars": rating.shown_stars,
        "verdict": rating.verdict,
        "rated_at": rating.rated_at,
        "source": Rating.Source(rating.source).name.lower(),
    }


def _removed_ratings(user: User) -> list[Record]:
    rated = set(user.ratings.values_list("movie_id", flat=True))
    logged = user.changes.filter(kind=RATINGS.name, decided_at__isnull=False).order_by("decided_at")
    times = {int(subject): at for subject, at in logged.values_list("subject", "decided_at")}
    return [{"movie": pk, "removed_at": times[pk]} for pk in sorted(times.keys() - rated)]


def _taste_rules(user: User) -> list[Record]:
    rules: list[Any] = list(user.taste_rules.order_by("id").values("effect", "kind", "key", "created_at"))
    about_people = [rule for rule in rules if rule["kind"] in PEOPLE]
    people = Person.objects.in_bulk([int(rule["key"]) for rule in about_people])
    for rule in about_people:
        # A person's key is their number on this site, so another site needs the name.
        rule["name"] = str(people.get(int(rule["key"]), ""))
    return rules


def _waiting(user: User) -> list[Record]:
    """List rows that still wait for their film, once each however often they were imported."""
    records = {}
    for row in ImportRow.objects.waiting().filter(job__user=user).order_by("id"):
        rating = Rating(stars=row.stars or 0, rough=row.rough, source=row.source, rated_at=row.marked_at)
        movie = {
            "title": row.title,
            "original_title": row.original_title,
            "year": row.year,
            "ids": dict(row.ids),
            "details": row.details,
        }
        record = _rating(rating) if row.stars else {"at": row.marked_at}
        record |= {"movie": movie, "mark": row.mark, "unsure_type": row.unsure_type}
        records[repr(record)] = record
    return list(records.values())


def _imports(user: User) -> list[Record]:
    rows = defaultdict(list)
    fields = ("part", "line", "title", "year", "stars", "marked_at", "outcome", "note")
    # Rows that only say again what another did would make the export grow with each repeated import.
    telling = ImportRow.objects.filter(job__user=user).exclude(outcome__in=_SAID_ELSEWHERE)
    for job_id, *values in telling.order_by("id").values_list("job", *fields):
        rows[job_id].append(values)
    jobs = user.imports.order_by("id").values("id", "file_name", "format", "status", "created_at")
    return [{**job, "columns": fields, "rows": rows[job["id"]]} for job in jobs]
