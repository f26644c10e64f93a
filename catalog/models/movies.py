"""Films and what is known about them."""

from __future__ import annotations

import re
import unicodedata
from datetime import datetime
from functools import lru_cache
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Max, Q
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from catalog.models.fields import EPOCH, MICROSECOND, InstantField
from recsite.accounts.models import User
from recsite.core.addresses import named_path, path_to
from recsite.core.database.plain_reads import fetch_rows
from recsite.core.languages.terms import local_term, local_terms

FIRST_YEAR, LAST_YEAR = 1870, 2200
ADULT_AGE = 18
MIN_RATERS = 5  # With fewer, an average, spread or count would give one member's rating away.
PREMISE_LENGTH = 200
POSTER_ROOT = "https://image.tmdb.org/t/p/w342"


class Genre(models.Model):
    name = models.CharField(_("name"), max_length=60, unique=True)
    slug = models.SlugField(_("slug"), max_length=60, unique=True, allow_unicode=True)

    class Meta:
        verbose_name = _("genre")
        verbose_name_plural = _("genres")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.local_name

    def get_absolute_url(self) -> str:
        return named_path("genre", self.slug)

    @property
    def local_name(self) -> str:
        return local_term("genre", self.name)


def reads_korean() -> bool:
    """Korean is the one other language in which the catalogue keeps titles and names."""
    return get_language() == "ko"


@lru_cache(maxsize=2**15)  # A source names the same people over and over.
def name_key(name: str) -> str:
    """Give the same key for a name whatever its case, accents, spaces and punctuation."""
    bare = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)))
    return (re.sub(r"[\W_]", "", bare.casefold()) or name)[:200]


class MovieQuerySet(models.QuerySet["Movie"]):
    def visible_to(self, user: User | AnonymousUser | None) -> Self:
        """Keep the films that someone may see: the catalogue's and their own. None stands for a visitor.

        A child's profile sees only those that suit their age.
        """
        if user is None or not user.is_authenticated:
            return self.in_catalogue()
        if user.age is not None:
            return self.in_catalogue().suitable_for(user.age)
        return self.filter(Q(owner=None) | Q(owner=user.pk))

    def suitable_for(self, age: int | None) -> Self:
        """A film whose minimum age is unknown suits no age. None is for no limit."""
        return self if age is None else self.filter(minimum_age__lte=age)

    def in_catalogue(self) -> Self:
        return self.filter(owner=None)

    def best_known_first(self) -> Self:
        return self.order_by("-popularity", "id")

    def mark_changed(self) -> None:
        """Move the catalogue's last change on, even if a clock that ran ahead has left it in the future."""
        last = self.model._base_manager.aggregate(at=Max("changed_at"))["at"] or EPOCH
        self.update(changed_at=max(timezone.now(), last + MICROSECOND))


_MovieManager = models.Manager.from_queryset(MovieQuerySet)


class CatalogueManager(_MovieManager["Movie"]):
    """Leaves out members' private films, so that a read which names no viewer cannot leak one."""

    def get_queryset(self) -> MovieQuerySet:
        return MovieQuerySet(self.model, using=self._db).in_catalogue()

    def visible_to(self, user: User | AnonymousUser | None) -> MovieQuerySet:
        return MovieQuerySet(self.model, using=self._db).visible_to(user)

    def quick_count(self) -> int:
        """Count by two indexes, where `count` would read every row for its owner."""
        everything = "SELECT COUNT(*) FROM catalog_movie"
        return fetch_rows(f"SELECT ({everything}) - ({everything} WHERE owner_id IS NOT NULL)")[0][0]

    def last_change(self) -> datetime | None:
        """Tell when the catalogue last changed, which is the key of all that processes cache about it."""
        [(at,)] = fetch_rows("SELECT MAX(changed_at) FROM catalog_movie WHERE owner_id IS NULL")
        return None if at is None else EPOCH + at * MICROSECOND


class Movie(models.Model):
    """A film. One row holds all that its card shows, so lists need no further query."""

    title = models.CharField(_("title"), max_length=500, help_text=_("As it is said: “The Matrix”."))
    year = models.PositiveSmallIntegerField(_("year"), null=True, blank=True, db_index=True)
    runtime = models.PositiveSmallIntegerField(
        _("runtime"), null=True, blank=True, help_text=_("In minutes.")
    )
    language = models.CharField(
        _("language"), max_length=60, blank=True, db_index=True, help_text=_("Its name in English.")
    )
    korean_title = models.CharField(
        _("korean title"), max_length=500, blank=True, help_text=_("Its release title in Korea.")
    )
    plot = models.TextField(_("plot"), blank=True)
    plot_url = models.URLField(
        _("plot’s source"),
        max_length=1000,
        blank=True,
        help_text=_("The Wikipedia article to credit, if any."),
    )
    keywords = models.JSONField(
        _("keywords"), default=list, blank=True, help_text=_("Subjects and moods, in lower case.")
    )
    minimum_age = models.PositiveSmallIntegerField(
        _("minimum age"),
        null=True,
        blank=True,
        validators=[MaxValueValidator(ADULT_AGE)],
        help_text=_("In years."),
    )
    series = models.CharField(
        _("series"), max_length=200, blank=True, help_text=_("The story that it is a part of.")
    )
    series_part = models.PositiveSmallIntegerField(
        _("series part"), null=True, blank=True, help_text=_("In order of release.")
    )
    genres = models.ManyToManyField(Genre, verbose_name=_("genres"), related_name="movies", blank=True)
    fame = models.FloatField(
        _("fame"), default=0, help_text=_("From 0 to below 1: how well known, judged without ratings.")
    )
    reputation = models.FloatField(
        _("reputation"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0.5), MaxValueValidator(5)],
        help_text=_("The mean stars to expect, judged without ratings."),
    )
    poster_path = models.CharField(
        _("poster path"), max_length=100, blank=True, help_text=_("The poster's path at TMDB.")
    )
    labelled_fields = models.JSONField(
        default=list, editable=False, help_text="What a language model recalled, and any source may replace."
    )
    edited_fields = models.JSONField(
        default=list,
        editable=False,
        help_text=_("What staff have set, which no automatic source may change."),
    )

    # Kept by catalog.movies.private. A private film has no credits, genres, titles or ids in other tables.
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        editable=False,
        db_index=False,
        related_name="+",
        help_text="The one member who can see a private film.",
    )
    private_details: Any = models.JSONField(
        null=True, editable=False, help_text="A private film's ids, other titles, genres and directors."
    )

    # Kept by catalog.movies.refreshing.
    genre_names = models.JSONField(default=list, editable=False)
    imdb_id = models.CharField(_("imdb id"), max_length=20, blank=True, editable=False)
    changed_at = InstantField(default=timezone.now, db_index=True, editable=False)

    # Kept by catalog.ratings.statistics. The spread counts the ratings of 0.5, 1, ... 5 stars.
    spread = models.JSONField(default=list, editable=False)
    popularity = models.FloatField(default=0, editable=False)
    acclaim = models.FloatField(default=0, editable=False)

    objects = CatalogueManager()
    all_objects = _MovieManager()  # With every member's private films

    class Meta:
        verbose_name = _("movie")
        verbose_name_plural = _("movies")
        indexes = [
            models.Index(fields=["-popularity", "id"], name="movie_by_popularity"),
            models.Index(fields=["-acclaim", "-popularity", "id"], name="movie_by_acclaim"),
            # Partial, or a planner would take it for the way to the catalogue's films.
            models.Index(fields=["owner"], condition=Q(owner__isnull=False), name="private_movie_by_owner"),
        ]
        constraints = [
            models.CheckConstraint(condition=~Q(title=""), name="movie_has_a_title"),
            models.CheckConstraint(
                condition=Q(year__range=(FIRST_YEAR, LAST_YEAR)), name="movie_year_is_plausible"
            ),
            models.CheckConstraint(condition=Q(runtime__gt=0), name="movie_runtime_is_positive"),
            models.CheckConstraint(condition=Q(fame__gte=0, fame__lt=1), name="movie_fame_is_a_share"),
        ]

    def __str__(self) -> str:
        return f"{self.local_title} ({self.year})" if self.year else self.local_title

    def get_absolute_url(self) -> str:
        return path_to("movie", self.pk)

    @property
    def local_title(self) -> str:
        return self.korean_title if self.korean_title and reads_korean() else self.title

    @property
    def english_title(self) -> str:
        """The title to show beside `local_title`. It is empty where the two are the same."""
        return "" if self.local_title == self.title else self.title

    @property
    def local_genres(self) -> list[str]:
        return local_terms("genre", self.genre_names)

    @property
    def local_language(self) -> str:
        return local_term("language", self.language)

    @property
    def is_private(self) -> bool:
        return self.owner_id is not None

    @property
    def credits_model_labelled(self) -> bool:
        return not {"cast", "directors"}.isdisjoint(self.labelled_fields)

    @property
    def age_model_labelled(self) -> bool:
        return "minimum_age" in self.labelled_fields

    @property
    def premise(self) -> str:
        """The opening of the plot, short enough for a card."""
        if len(self.plot) <= PREMISE_LENGTH:
            return self.plot
        opening = self.plot[: PREMISE_LENGTH - 1]
        sentences = re.match(r".{60,}[a-z]{3}[.!?](?=\s)", opening, re.DOTALL)
        return sentences[0] if sentences else opening.rsplit(" ", 1)[0] + "…"

    @property
    def poster_url(self) -> str:
        return f"{POSTER_ROOT}{self.poster_path}" if self.poster_path and settings.TMDB_TOKEN else ""

    @property
    def public_spread(self) -> list[int] | None:
        return self.spread if sum(self.spread) >= MIN_RATERS else None

    @property
    def rating_count(self) -> int | None:
        return sum(self.spread) if self.public_spread else None

    @property
    def average_stars(self) -> float | None:
        if not self.rating_count:
            return None
        return sum(halves * count for halves, count in enumerate(self.spread, 1)) / 2 / self.rating_count


class PrivateMovie(Movie):
    """Gives members' own films a list of their own in the admin."""

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = _("member’s own film")
        verbose_name_plural = _("members’ own films")


class OtherTitle(models.Model):
    movie = models.ForeignKey(
        Movie, models.CASCADE, verbose_name=_("movie"), related_name="other_titles", db_index=False
    )
    title = models.CharField(_("title"), max_length=500)

    class Meta:
        verbose_name = _("other title")
        verbose_name_plural = _("other titles")
        constraints = [models.UniqueConstraint(fields=["movie", "title"], name="other_title_once")]

    def __str__(self) -> str:
        return self.title


class OutsideId(models.Model):
    """A film's name in another catalogue, such as ("imdb", "tt0133093") or ("tmdb", "603")."""

    IMDB, TMDB, WIKIDATA, MOVIELENS = "imdb", "tmdb", "wikidata", "movielens"
    STARTER = "starter"  # A row of the starter catalogue

    movie = models.ForeignKey(Movie, models.CASCADE, verbose_name=_("movie"), related_name="outside_ids")
    source = models.CharField(_("source"), max_length=120)
    value = models.CharField(_("value"), max_length=40)

    class Meta:
        verbose_name = _("outside id")
        verbose_name_plural = _("outside ids")
        constraints = [models.UniqueConstraint(fields=["source", "value"], name="one_movie_an_outside_id")]

    def __str__(self) -> str:
        return f"{self.source}:{self.value}"


class Tag(models.Model):
    movie = models.ForeignKey(
        Movie, models.CASCADE, verbose_name=_("movie"), related_name="tags", db_index=False
    )
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        verbose_name=_("user"),
        null=True,
        blank=True,
        related_name="tags",
    )
    text = models.CharField(_("text"), max_length=255)
    tagged_at = InstantField(_("tagged at"), null=True, blank=True)

    class Meta:
        verbose_name = _("tag")
        verbose_name_plural = _("tags")
        constraints = [models.UniqueConstraint(fields=["movie", "user", "text"], name="tag_once_a_rater")]

    def __str__(self) -> str:
        return self.text
