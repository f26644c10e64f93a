"""Merging duplicates of one film without losing a rating or an outside id."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, ForeignObjectRel, Model, OuterRef, Q, UniqueConstraint
from django.utils.translation import gettext as _

from catalog.models import FormerId, Movie, Rating
from catalog.movies.credits import ROLES
from catalog.movies.refreshing import refresh_movies
from catalog.movies.storing import COLUMNS, settle_catalogue
from catalog.ratings.change_log import moving_marks
from catalog.ratings.locking import lock_all_members
from catalog.ratings.statistics import recount_spreads
from catalog.ratings.writing import VALUE_FIELDS, RatingValue
from recsite.core.batches import batches
from recsite.core.clock import credible

FILLED_COLUMNS = [*(name for name in COLUMNS if name not in ("title", "fame")), "poster_path"]


def merge_movies(*, keep: Movie, duplicates: Sequence[Movie]) -> None:
    """Move every row that points at the duplicates, in any app, to the kept film, and delete them."""
    ids = sorted({keep.pk, *(movie.pk for movie in duplicates)})
    with transaction.atomic():
        lock_all_members()
        movies = Movie.objects.order_by("id").select_for_update().in_bulk(ids)
        if len(movies) < max(2, len(ids)):
            raise ValidationError({"keep": _("Choose two or more films that are still in the catalogue.")})
        kept = movies.pop(keep.pk)
        for duplicate in movies.values():
            _merge_details(kept, duplicate)
            _replace(kept, duplicate)
        kept.save()
        kept.other_titles.filter(title=kept.title).delete()
        recount_spreads([kept.pk])
        refresh_movies([kept.pk])
    settle_catalogue()


@transaction.atomic
def absorb_movie(*, keep_id: int, duplicate_id: int) -> bool:
    """Merge a film into one that takes none of its details. Tell whether both were still there."""
    lock_all_members()
    movies = Movie.all_objects.order_by("id").select_for_update().in_bulk([keep_id, duplicate_id])
    if len(movies) < 2:
        return False
    _replace(movies[keep_id], movies[duplicate_id])
    recount_spreads([keep_id])
    return True


def _replace(kept: Movie, duplicate: Movie) -> None:
    with moving_marks(duplicate_id=duplicate.pk, kept_id=kept.pk):
        _drop_superseded_ratings(kept, duplicate)
        for model, field in _relations():
            _move_rows(model, field, kept, duplicate)
    FormerId(duplicate.pk, kept.pk).save()
    duplicate.delete()


def _merge_details(kept: Movie, duplicate: Movie) -> None:
    ours, theirs = set(kept.labelled_fields), set(duplicate.labelled_fields)
    for name in FILLED_COLUMNS:
        gives_way = getattr(kept, name) in (None, "", []) or name in ours - theirs
        if gives_way and name not in kept.edited_fields and getattr(duplicate, name) not in (None, "", []):
            setattr(kept, name, getattr(duplicate, name))
            kept.plot_url = duplicate.plot_url if name == "plot" else kept.plot_url
            ours = ours - {name} | theirs & {name}
    # Recorded credits are never mixed with a model's.
    for name, role in ROLES.items():
        credits = [(m.credits.filter(role=role), name in m.labelled_fields) for m in (kept, duplicate)]
        if any(rows.exists() for rows, is_labelled in credits if not is_labelled):
            ours.discard(name)
            for rows, is_labelled in credits:
                if is_labelled:
                    rows.delete()
        else:
            ours |= theirs & {name}
    kept.fame = max(kept.fame, duplicate.fame)
    kept.labelled_fields = sorted(ours | theirs & {"leads", "genres"})
    kept.edited_fields = sorted({*kept.edited_fields, *duplicate.edited_fields})
    kept.other_titles.get_or_create(title=duplicate.title)


def _drop_superseded_ratings(kept: Movie, duplicate: Movie) -> None:
    """Where someone rated both, the usual rule picks the rating that stays."""
    theirs = duplicate.ratings.values_list("user_id", *VALUE_FIELDS)
    rivals = {user_id: RatingValue(stars, credible(at), *rest) for user_id, stars, at, *rest in theirs}
    both = kept.ratings.filter(user__in=duplicate.ratings.values("user")).values_list(
        "id", "user_id", *VALUE_FIELDS
    )
    losers = [pk for pk, user_id, *value in both if rivals[user_id].supersedes(RatingValue(*value))]
    for batch in batches(losers):
        Rating.objects.filter(pk__in=batch).delete()


def _relations() -> Iterator[tuple[type[Model], str]]:
    """Give each foreign key to Movie. Those of many-to-many tables are among the hidden ones."""
    for relation in Movie._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
            yield relation.field.model, relation.field.name


def _move_rows(model: type[Model], field: str, kept: Movie, duplicate: Movie) -> None:
    """Repoint the duplicate's rows, without those that the kept film already has."""
    rows = model._base_manager.filter(**{field: duplicate})
    for names, condition in _unique_sets(model):
        if field in names:
            same: dict[str, Any] = {name: OuterRef(name) for name in names} | {field: kept}
            rows.filter(condition, Exists(model._base_manager.filter(condition, **same))).delete()
    rows.update(**{field: kept})


def _unique_sets(model: type[Model]) -> list[tuple[Sequence[str], Q]]:
    meta = model._meta
    return [
        *(([field.name], Q()) for field in meta.concrete_fields if field.unique),
        *((names, Q()) for names in meta.unique_together),
        *((c.fields, c.condition or Q()) for c in meta.constraints if isinstance(c, UniqueConstraint)),
    ]
