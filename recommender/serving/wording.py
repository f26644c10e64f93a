"""The sentences in which the site gives its reasons. Each is whole, so that it can be translated."""

from collections.abc import Sequence

from django.utils.translation import gettext, gettext_lazy, ngettext, pgettext

from catalog.models import Movie
from recommender.engine.data import FeatureKind, FeedbackKind
from recommender.engine.explain.reasons import Reason, ReasonKind
from recommender.engine.prediction.predictor import Term
from recommender.feature_names import NamedFeature

RATED, SEEN, SAVED = FeedbackKind.RATED, FeedbackKind.SEEN, FeedbackKind.SAVED
_BECAUSE = {
    # Translators: `films` is one or two titles, or a phrase such as "films with Ryan Reynolds".
    RATED: gettext_lazy("Because you liked %(films)s"),
    SEEN: gettext_lazy("Because you watched %(films)s"),
    SAVED: gettext_lazy("Because you saved %(films)s"),
}
_SAME_SERIES = {
    RATED: gettext_lazy("Because you liked %(titles)s, from the same series"),
    SEEN: gettext_lazy("Because you watched %(titles)s, from the same series"),
    SAVED: gettext_lazy("Because you saved %(titles)s, from the same series"),
}
_ALSO_BY = {
    RATED: gettext_lazy("Because you liked %(titles)s, also by %(name)s"),
    SEEN: gettext_lazy("Because you watched %(titles)s, also by %(name)s"),
    SAVED: gettext_lazy("Because you saved %(titles)s, also by %(name)s"),
}
_ALSO_WITH = {
    RATED: gettext_lazy("Because you liked %(titles)s, also with %(name)s"),
    SEEN: gettext_lazy("Because you watched %(titles)s, also with %(name)s"),
    SAVED: gettext_lazy("Because you saved %(titles)s, also with %(name)s"),
}
_SUCH_AS = {
    RATED: gettext_lazy("Because you liked %(films)s such as %(titles)s"),
    SEEN: gettext_lazy("Because you watched %(films)s such as %(titles)s"),
    SAVED: gettext_lazy("Because you saved %(films)s such as %(titles)s"),
}
_IN_COMMON = {
    # Translators: `shared` is one or two genres or keywords: "heist, twist".
    RATED: gettext_lazy("Because you liked %(titles)s (in common: %(shared)s)"),
    SEEN: gettext_lazy("Because you watched %(titles)s (in common: %(shared)s)"),
    SAVED: gettext_lazy("Because you saved %(titles)s (in common: %(shared)s)"),
}
_IMPERSONAL = {
    ReasonKind.NEIGHBOURS: gettext_lazy("Members who rate like you liked it"),
    ReasonKind.ACCLAIMED: gettext_lazy("An acclaimed film"),
    ReasonKind.POPULAR: gettext_lazy("A popular film"),
    ReasonKind.DISCOVERY: gettext_lazy("Something less known to try"),
}
_AGAINST = {
    Term.GENEROSITY: gettext_lazy("You are hard to please, and too little speaks for it"),
    Term.RECEPTION: gettext_lazy("Many viewers don’t warm to it"),
    Term.NEIGHBOURS: gettext_lazy("Members who rate like you think less of it than most"),
    Term.OWN_MOVIES: gettext_lazy("It isn’t much like the films you liked best"),
}
# Genres that stand alone in English. Any other is followed by "films".
_GENRE_NOUNS = {
    "Action": "action",
    "Comedy": "comedy",
    "Documentary": "documentaries",
    "Drama": "drama",
    "Fantasy": "fantasy",
    "Horror": "horror",
    "Musical": "musicals",
    "Mystery": "mysteries",
    "Romance": "romance",
    "Sci-Fi": "sci-fi",
    "Thriller": "thrillers",
    "Western": "westerns",
}


def word_reason(reason: Reason, features: Sequence[NamedFeature], movies: Sequence[Movie]) -> str:
    """`movies` are those that it cites, for or against, less any deleted since training."""
    if reason.against:
        return _word_against(reason.against, features, movies)
    if not movies:
        return str(_IMPERSONAL.get(reason.kind, _IMPERSONAL[ReasonKind.DISCOVERY]))
    if reason.kind != ReasonKind.MOVIES and len(movies) > 1:  # One film isn't "films".
        return word_taste(features, reason.basis)
    titles = word_titles(movies)
    if not features:
        return _SAME_SERIES[reason.basis] % {"titles": titles}
    if features[-1].is_person:
        sentences = _ALSO_BY if features[-1].kind == FeatureKind.DIRECTOR else _ALSO_WITH
        return sentences[reason.basis] % {"titles": titles, "name": features[-1].name}
    if [feature.kind for feature in features] == [FeatureKind.GENRE]:
        films = _GENRE_NOUNS.get(features[0].name, features[0].movies)
        return _SUCH_AS[reason.basis] % {"films": films, "titles": titles}
    shared = ", ".join(feature.in_a_sentence for feature in features)
    return _IN_COMMON[reason.basis] % {"titles": titles, "shared": shared}


def _word_against(term: Term, features: Sequence[NamedFeature], movies: Sequence[Movie]) -> str:
    if features:
        return gettext("You tend not to like %(films)s") % {"films": features[0].movies}
    if movies:
        return gettext("It is like %(titles)s, which you didn’t like") % {"titles": word_titles(movies)}
    return str(_AGAINST[term])


def word_taste(features: Sequence[NamedFeature], basis: FeedbackKind = RATED) -> str:
    """Word one feature, or a genre narrowed by another: "Because you liked action with Ryan Reynolds"."""
    return _BECAUSE[basis] % {"films": word_movies_having(features)}


def word_movies_having(features: Sequence[NamedFeature]) -> str:
    if len(features) == 1:
        return features[0].movies
    genre, narrower = features
    if narrower.kind == FeatureKind.DECADE:
        names = {"genre": genre.in_a_sentence, "decade": narrower.name}
        return gettext("%(genre)s films from the %(decade)s") % names
    names = {"genre": genre.in_a_sentence, "name": narrower.name}
    if genre.name in _GENRE_NOUNS:  # A translated name is not in the table.
        return gettext("%(genre)s with %(name)s") % (names | {"genre": _GENRE_NOUNS[genre.name]})
    return gettext("%(genre)s films with %(name)s") % names


def word_titles(movies: Sequence[Movie]) -> str:
    # A remake and its original need their years to be told apart.
    alike = len({movie.local_title for movie in movies}) < len(movies)
    *others, last = [str(movie) if alike else movie.local_title for movie in movies]
    if not others:
        return last
    return pgettext("list of titles", "%(first)s and %(last)s") % {"first": ", ".join(others), "last": last}


def word_likes(having: int, total: int) -> str:
    """Word "4 of your 5 likes"."""
    if total <= 1:
        only = gettext("your only like") if having else gettext("not your only like")
        return only if total else gettext("you have no likes yet")
    if not having:
        return ngettext("none of your %(total)d like", "none of your %(total)d likes", total) % {
            "total": total
        }
    counts = {"having": having, "total": total}
    return ngettext("%(having)d of your %(total)d like", "%(having)d of your %(total)d likes", total) % counts


def word_dislikes(having: int, total: int) -> str:
    if total <= 1:
        only = gettext("your only dislike") if having else gettext("not your only dislike")
        return only if total else gettext("you have no dislikes yet")
    if not having:
        return ngettext("none of your %(total)d dislike", "none of your %(total)d dislikes", total) % {
            "total": total
        }
    counts = {"having": having, "total": total}
    return (
        ngettext("%(having)d of your %(total)d dislike", "%(having)d of your %(total)d dislikes", total)
        % counts
    )
