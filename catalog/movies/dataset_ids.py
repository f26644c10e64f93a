"""Translating between the site's film ids and those of a member's data set."""

from __future__ import annotations

from dataclasses import dataclass

from catalog.models import DataSet, OutsideId


@dataclass(frozen=True)
class ItemIds:
    movie_by_item: dict[int, int]
    item_by_movie: dict[int, int]

    @classmethod
    def of(cls, dataset: str) -> ItemIds:
        """Read the ids for `User.dataset`. Members get MovieLens's, or those of the only data set."""
        source = DataSet(name=dataset).id_source if dataset else OutsideId.MOVIELENS
        if not dataset and len(only := DataSet.objects.all()[:2]) == 1:
            source = only[0].id_source
        rows = OutsideId.objects.filter(source=source).order_by("-id").values_list("value", "movie_id")
        movie_by_item = {int(value): movie_id for value, movie_id in rows}
        return cls(movie_by_item, {movie_id: item for item, movie_id in movie_by_item.items()})
