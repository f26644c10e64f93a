"""Finding films by ids that a client already has, many at once."""

from collections import defaultdict
from typing import Any, Literal

from django.utils.translation import gettext as _
from rest_framework import serializers
from typing_extensions import TypedDict

from catalog.models import Movie, OutsideId, current_ids

MOST_IDS = 100
_SOURCES = {"imdb_id": OutsideId.IMDB, "tmdb_id": OutsideId.TMDB}


class MatchedIdJson(TypedDict):
    by: Literal["id", "imdb_id", "tmdb_id"]
    value: str
    movie_id: int


class _Ids(serializers.ListField):
    def __init__(self, about: str, pattern: str = "[^,]{0,40}") -> None:
        super().__init__(
            child=serializers.RegexField(rf"^({pattern})(,({pattern}))*$", allow_blank=True),
            required=False,
            help_text=f"{about} Repeat it or use commas, for up to {MOST_IDS}. Any one id will do.",
        )

    def to_internal_value(self, data: Any) -> list[str]:
        given = ",".join(super().to_internal_value(data)).lower().split(",")
        if len(ids := sorted({one.strip() for one in given} - {""})) > MOST_IDS:
            raise serializers.ValidationError(_("Give at most %(count)s.") % {"count": MOST_IDS})
        return ids


class IdsQuery(serializers.Serializer):
    id = _Ids("This site's id.", "[0-9]{1,18}")
    imdb_id = _Ids("Such as tt0133093.")
    tmdb_id = _Ids("Such as 603.")


def match_ids(user: Any, query: dict[str, Any]) -> dict[int, list[MatchedIdJson]] | None:
    """Give the ids asked for by the film that each names, or None if there were none."""
    if not any(query.get(name) for name in ("id", *_SOURCES)):
        return None
    movies, found = Movie.objects.visible_to(user), defaultdict[int, list[MatchedIdJson]](list)
    for asked, pk in current_ids(movies, map(int, query.get("id", ()))).items():
        found[pk].append({"by": "id", "value": str(asked), "movie_id": pk})
    name: Any
    for name, source in _SOURCES.items():
        if wanted := query.get(name):
            public = OutsideId.objects.filter(source=source, value__in=wanted).values_list(
                "movie_id", "value"
            )
            own = movies.filter(owner=user.pk or 0).values_list("id", "private_details")
            private = ((pk, str(details["ids"].get(source))) for pk, details in own if details)
            for pk, value in (*public, *private):
                if value in wanted:
                    found[pk].append({"by": name, "value": value, "movie_id": pk})
    return dict(found)
