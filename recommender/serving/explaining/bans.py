"""Which of a member's "never" rules keep a film out of their picks."""

from collections.abc import Sequence

from catalog.models import Credit, Movie
from recommender.engine.data import PEOPLE, Feature, FeatureKind
from recommender.serving.viewer import Viewer


def bans_on(viewer: Viewer, movies: Sequence[Movie]) -> dict[int, list[Feature]]:
    """Give the rules that each film breaks, as `viewer.having` reads them, in one query at most."""
    rules = {(rule.kind.value, rule.key.casefold()): rule for rule in viewer.never}
    features = {
        movie.pk: [
            *((FeatureKind.GENRE.value, name) for name in movie.genre_names),
            (FeatureKind.DECADE.value, str((movie.year or 0) // 10 * 10)),
            (FeatureKind.LANGUAGE.value, movie.language),
        ]
        for movie in movies
    }
    if people := [rule.key for rule in viewer.never if rule.kind in PEOPLE]:
        credits = Credit.objects.filter(movie_id__in=features, person_id__in=people)
        for movie_id, role, person_id in credits.values_list("movie_id", "role", "person_id"):
            features[movie_id].append((role, str(person_id)))
    return {
        pk: [rule for kind, key in own if (rule := rules.get((kind, key.casefold())))]
        for pk, own in features.items()
    }
