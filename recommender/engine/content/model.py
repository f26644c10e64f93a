"""What is known of each film's content, shared by all members."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from recommender.engine.content import features, series, splicing
from recommender.engine.content import taste_kernels as kernels
from recommender.engine.content.billing import LEADING, guess_billing
from recommender.engine.content.features import ACTOR, DIRECTOR, KINDS, WORD, Entries
from recommender.engine.content.taste_kernels import indices
from recommender.engine.data import Feature, Movies, TrainingData, shrunk_mean

# How much each kind counts in TF-IDF closeness, in the order of KINDS.
_CLOSENESS_WEIGHTS = np.array([1.0, 0.7, 0.7, 1.0, 0.8, 0.9, 0.45])
# Ratings imagined at the overall mean, to steady the mean of a film that few have rated.
_STEADYING_RATINGS = 5


@dataclass(frozen=True, eq=False)
class ContentModel:
    """The film × feature table in CSR form, with what the population of raters says of each feature.

    An *entry* is one feature of one film. All arrays are read-only, as memory-mapped ones are.
    """

    stop_words: np.ndarray
    # One value a film.
    movie_ids: np.ndarray
    years: np.ndarray
    runtimes: np.ndarray
    fame: np.ndarray
    reputations: np.ndarray
    raters: np.ndarray  # How many members rated it.
    star_sums: np.ndarray
    mean_stars: np.ndarray
    title_keys: np.ndarray
    previous_parts: np.ndarray  # The film that it is a sequel to, or -1.
    franchises: np.ndarray  # Equal for the films of one franchise.
    starts: np.ndarray  # Film i's entries are starts[i]:starts[i + 1], in order of column.
    standing: np.ndarray  # (n_movies, 4): what raters made of its directors' and actors' other films
    # One value an entry.
    columns: np.ndarray
    counts: np.ndarray
    tag_counts: np.ndarray
    places: np.ndarray  # A leading actor's place in the billing, from 1, or 0.
    weights: np.ndarray  # In (0, 1]: the correction for how many features of the kind the film has.
    billing: np.ndarray  # In (0, 1]: how likely an actor's part is a leading one; 1 for other kinds.
    tfidf: np.ndarray  # Each film's values have length 1.
    # One value a feature.
    names: np.ndarray
    kinds: np.ndarray
    rates: np.ndarray  # Share of all ratings that went to films with it; for a word, its share of words.
    catalogue_rates: np.ndarray  # The same with each film counted once.
    # The table transposed: feature f is in postings[posting_starts[f]:posting_starts[f + 1]].
    posting_starts: np.ndarray
    postings: np.ndarray
    posting_weights: np.ndarray
    posting_billing: np.ndarray
    posting_tfidf: np.ndarray

    def __post_init__(self) -> None:
        # Numba compiles a kernel again for writable arrays, which a request should never wait for.
        for field in fields(self):
            view = np.asarray(getattr(self, field.name)).view()
            view.flags.writeable = False
            object.__setattr__(self, field.name, view)

    def __len__(self) -> int:
        return len(self.movie_ids)

    def with_movies(self, movies: Movies) -> ContentModel:
        """Take in films added or edited since training. New films get the next movie indices.

        Only these films are worked out. The others' values are copied, and stand until the next training.
        """
        ids = np.concatenate([self.movie_ids, movies.ids[~np.isin(movies.ids, self.movie_ids)]])
        order = np.argsort(ids, kind="stable")
        rows = order[np.searchsorted(ids, movies.ids, sorter=order)]
        added = len(ids) - len(self)
        facts = {"stop_words": self.stop_words, "movie_ids": ids}
        for name in ("raters", "star_sums", "standing"):
            facts[name] = _extended(getattr(self, name), added, 0)
        facts["mean_stars"] = _extended(self.mean_stars, added, _overall_stars(facts))
        for name, values in _movie_facts(movies).items():
            facts[name] = _extended(getattr(self, name), added, 0)
            facts[name][rows] = values
        _, stale = self.entries_of(rows[rows < len(self)])
        tagged = self._some_entries(stale[self.tag_counts[stale] > 0])
        tagged = replace(tagged, own_counts=np.zeros_like(tagged.own_counts))
        fresh = (features.movie_entries(movies, rows, self.stop_words) + tagged).tidied()
        unchanged = {"previous_parts": _extended(self.previous_parts, added, -1)}
        unchanged["franchises"] = np.append(self.franchises, np.arange(len(self), len(ids), dtype=np.int32))
        spliced = ContentModel(**facts, **unchanged, **_spliced(self, facts, stale, fresh))
        return replace(spliced, standing=spliced._standing_with(rows), **spliced._series_with(rows))

    def _some_entries(self, entries: np.ndarray) -> Entries:
        rows = (np.searchsorted(self.starts, entries, "right") - 1).astype(np.int32)
        used, columns = np.unique(self.columns[entries], return_inverse=True)
        counts, tag_counts = self.counts[entries], self.tag_counts[entries]
        return Entries(self.names[used], rows, columns, counts - tag_counts, tag_counts, self.places[entries])

    def _standing_with(self, movie_indices: np.ndarray) -> np.ndarray:
        """Work out these films' standing, from the other films of their own people alone."""
        columns = np.unique(self.columns[self.entries_of(movie_indices)[1]])
        columns = columns[np.isin(self.kinds[columns], (DIRECTOR, ACTOR))]
        people, postings = splicing.ranges(self.posting_starts, columns)
        credits = self.postings[postings], people, self.kinds[columns][people], self.posting_billing[postings]
        above_overall = self.mean_stars - _overall_stars(vars(self))
        standing = self.standing.copy()
        standing[movie_indices] = _standing(*credits, self.raters, above_overall)[movie_indices]
        return standing

    def _series_with(self, movie_indices: np.ndarray) -> dict[str, np.ndarray]:
        """Find series again among these films, their namesakes and all their franchises."""
        kin = series.namesakes(self.title_keys, movie_indices)
        movies = np.flatnonzero(np.isin(self.franchises, self.franchises[kin]))
        rows, entries = self.entries_of(movies)
        columns = self.columns[entries]
        people = _leading_people(rows, columns, self.kinds, self.billing[entries], len(movies))
        found = series.find_series(self.title_keys[movies], self.years[movies], people)
        previous, franchises = self.previous_parts.copy(), self.franchises.copy()
        previous[movies] = np.append(movies, -1)[found["previous_parts"]]
        franchises[movies] = movies[found["franchises"]]
        return {"previous_parts": previous, "franchises": franchises}

    def refit(self, data: TrainingData) -> ContentModel:
        """Learn from other ratings and tags of the same films, without reading the films again."""
        kept = ("stop_words", "movie_ids", "years", "runtimes", "fame", "reputations", "title_keys")
        facts = {name: getattr(self, name) for name in (*kept, "previous_parts", "franchises")}
        own = replace(self._entries(), tag_counts=np.zeros_like(self.tag_counts))
        tagged = features.tag_entries(data.tags, len(self), self.stop_words)
        return _build(facts | _rating_facts(data), own + tagged)

    def _entries(self) -> Entries:
        rows = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))
        own_counts = self.counts - self.tag_counts
        return Entries(self.names, rows, self.columns, own_counts, self.tag_counts, self.places)

    def feature(self, column: int) -> Feature:
        return features.named_feature(self.names.item(column))

    def columns_of(self, named: frozenset[Feature]) -> np.ndarray:
        """Give the columns of those features that some film has."""
        found = (features.find_column(self.names, feature) for feature in named)
        return np.array([column for column in found if column is not None], np.int32)

    def entries(self, movie_index: int) -> slice:
        return slice(self.starts[movie_index], self.starts[movie_index + 1])

    def entries_of(self, movie_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """List several films' entries: for each, its film's position among those given, and the entry."""
        return splicing.ranges(self.starts, movie_indices)

    def nameable(self, entries: slice | np.ndarray) -> np.ndarray:
        """Mark the entries that mean something to a reader: no bit part, and no word torn from a plot."""
        is_word = self.kinds[self.columns[entries]] == WORD
        return (self.billing[entries] >= LEADING) & (~is_word | (self.tag_counts[entries] > 0))

    def movies_with(self, column: int) -> np.ndarray:
        return self.postings[self.posting_starts[column] : self.posting_starts[column + 1]]

    def cosines(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give the (n, n) TF-IDF cosines among a few films."""
        movies, slots = indices(movie_indices), np.zeros(len(self.names), np.int32)
        columns = self.columns[self.entries_of(movies)[1]]
        slots[columns] = np.arange(1, len(columns) + 1)
        table = self.starts, self.columns, self.tfidf, movies, slots
        return kernels.cosines(*table, len(movies), *kernels.invert(*table, len(columns) + 1))

    def cosines_to_all(self, movie_index: int) -> np.ndarray:
        """Give one film's TF-IDF cosine to every film."""
        entries = self.entries(movie_index)
        columns, values = self.columns[entries].copy(), self.tfidf[entries].copy()
        return kernels.spread(
            self.posting_starts, self.postings, self.posting_tfidf, columns, values, len(self)
        )

    @cached_property
    def popular(self) -> np.ndarray:
        """Which films may be called popular: the most rated fifth of those rated, or the best-known tenth."""
        rated = self.raters[self.raters > 0]
        enough = max(2, np.quantile(rated, 0.8)) if len(rated) else 2
        return (self.raters >= enough) | (self.fame > np.quantile(self.fame, 0.9))

    @cached_property
    def kind_starts(self) -> list[int]:
        """Kind k has the columns kind_starts[k]:kind_starts[k + 1]."""
        return np.searchsorted(self.kinds, np.arange(len(KINDS) + 1)).tolist()

    @cached_property
    def spreads(self) -> list[tuple[float, float]]:
        """The mean and variance of the years, then of the runtimes, of the films that people rate."""
        return [_spread(values, self.raters + 1.0) for values in (self.years, self.runtimes)]


def fit_content(data: TrainingData) -> ContentModel:
    """Build the table, in time proportional to the features and ratings."""
    movies, stop_words = data.movies, features.english_stop_words()
    facts = {"stop_words": stop_words, "movie_ids": movies.ids}
    own = features.movie_entries(movies, np.arange(len(movies)), stop_words)
    tagged = features.tag_entries(data.tags, len(movies), stop_words)
    return _build(facts | _movie_facts(movies) | _rating_facts(data), own + tagged)


def _rating_facts(data: TrainingData) -> dict[str, np.ndarray]:
    movies, n_movies = data.ratings.movie_indices, len(data.movies)
    return {
        "raters": np.bincount(movies, minlength=n_movies).astype(np.int32),
        "star_sums": np.bincount(movies, data.ratings.stars, n_movies),
    }


def _movie_facts(movies: Movies) -> dict[str, np.ndarray]:
    return {
        "years": movies.years.astype(np.float32),
        "runtimes": movies.runtimes.astype(np.float32),
        "fame": movies.fame.astype(np.float32),
        "reputations": movies.reputations.astype(np.float32),
        "title_keys": series.title_keys(movies),
    }


def _build(facts: dict[str, np.ndarray], entries: Entries) -> ContentModel:
    entries = entries.tidied()
    rows, columns, raters = entries.rows, entries.columns, facts["raters"]
    n_movies, n_features = len(raters), len(entries.names)
    kinds = _kinds(entries.names)
    entry_kinds = kinds[columns]
    billing = guess_billing(entries, entry_kinds, facts["years"], raters)
    posting_counts = np.bincount(columns, minlength=n_features)
    weights, tfidf = _weigh(entries, entry_kinds, billing, posting_counts[columns], n_movies)
    overall = _overall_stars(facts)
    above_overall = shrunk_mean(facts["star_sums"] - overall * raters, raters, _STEADYING_RATINGS)
    starts = np.searchsorted(rows, np.arange(n_movies + 1))
    transposed = (
        sparse.csr_array((np.arange(len(rows)), columns, starts), (n_movies, n_features)).tocsc().data
    )
    measures = {
        "mean_stars": overall + above_overall,
        "standing": _standing(rows, columns, entry_kinds, billing, raters, above_overall),
        "weights": weights,
        "billing": billing,
        "tfidf": tfidf,
        "rates": _rates(entries, kinds, raters + 1.0),
        "catalogue_rates": _rates(entries, kinds, np.ones(n_movies)),
        "posting_weights": weights[transposed],
        "posting_billing": billing[transposed],
        "posting_tfidf": tfidf[transposed],
    }
    table = {
        "starts": starts,
        "columns": columns,
        "counts": entries.counts,
        "tag_counts": entries.tag_counts,
        "places": entries.places,
        "names": entries.names,
        "kinds": kinds,
        "posting_starts": np.concatenate([[0], np.cumsum(posting_counts)]),
        "postings": rows[transposed],
    }
    if "franchises" not in facts:
        people = _leading_people(rows, columns, kinds, billing, n_movies)
        table |= series.find_series(facts["title_keys"], facts["years"], people)
    return ContentModel(
        **facts, **table, **{name: values.astype(np.float32) for name, values in measures.items()}
    )


def _spliced(
    old: ContentModel, facts: dict[str, np.ndarray], stale: np.ndarray, fresh: Entries
) -> dict[str, np.ndarray]:
    """Give the table with its `stale` entries replaced by the `fresh` ones, which are tidied."""
    n_movies = len(facts["movie_ids"])
    names, moved, gaps = splicing.with_names(old.names, fresh.names)
    kinds, old_columns = _kinds(names), moved[old.columns]
    columns = names.searchsorted(fresh.names).astype(np.int32)[fresh.columns]
    posting_starts = np.insert(old.posting_starts, gaps, old.posting_starts[gaps])
    stale_rows = np.searchsorted(old.starts, stale, "right") - 1
    by_movie = splicing.Splice(
        old.starts, old_columns, n_movies, (stale_rows, old_columns[stale]), (fresh.rows, columns)
    )
    by_feature = splicing.Splice(
        posting_starts, old.postings, len(names), (old_columns[stale], stale_rows), (columns, fresh.rows)
    )
    billing = guess_billing(fresh, kinds[columns], facts["years"], facts["raters"])
    # An unbilled cast's leads were guessed from the whole catalogue, which these films alone cannot better.
    guessed = by_movie.replaces >= 0
    guessed &= np.bincount(fresh.rows, fresh.places)[fresh.rows] == 0
    billing[guessed] = old.billing[by_movie.replaces[guessed]]
    posting_counts = np.diff(by_feature.starts)
    weights, tfidf = _weigh(fresh, kinds[columns], billing, posting_counts[columns], n_movies)
    by_entry = {"weights": weights, "billing": billing, "tfidf": tfidf}
    table = {
        f"posting_{name}": by_feature(getattr(old, f"posting_{name}"), new) for name, new in by_entry.items()
    }
    by_entry |= {"counts": fresh.counts, "tag_counts": fresh.tag_counts, "places": fresh.places}
    table |= {name: by_movie(getattr(old, name), new) for name, new in by_entry.items()}
    new_columns = gaps + np.arange(len(gaps))
    for name, total in (("rates", n_movies + facts["raters"].sum()), ("catalogue_rates", n_movies)):
        table[name] = np.insert(
            getattr(old, name), gaps, np.minimum(posting_counts[new_columns] / total, 0.999)
        )
    return table | {
        "starts": by_movie.starts,
        "columns": by_movie(old_columns, columns),
        "names": names,
        "kinds": kinds,
        "posting_starts": by_feature.starts,
        "postings": by_feature(old.postings, fresh.rows),
    }


def _extended(values: np.ndarray, count: int, value: float) -> np.ndarray:
    return np.concatenate([values, np.full((count, *values.shape[1:]), value, values.dtype)])


def _kinds(names: np.ndarray) -> np.ndarray:
    return names.astype("S1").view(np.uint8) - np.uint8(ord("0"))


def _overall_stars(facts: dict[str, np.ndarray]) -> float:
    return float((facts["star_sums"].sum() + 3.5) / (facts["raters"].sum() + 1))


def _weigh(
    entries: Entries, entry_kinds: np.ndarray, billing: np.ndarray, n_having: np.ndarray, n_movies: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give each entry's weight and TF-IDF value. `n_having` counts the films with its feature."""
    rows = entries.rows
    # A film's features of one kind are far from independent: n of them count as √n.
    shares = np.where(entry_kinds == WORD, entries.counts, billing)
    groups = rows.astype(np.int64) * len(KINDS) + entry_kinds
    weights = np.minimum(shares / np.sqrt(np.maximum(np.bincount(groups, shares), 1))[groups], 1)
    tfidf = np.sqrt(shares) * np.log1p(n_movies / n_having) * _CLOSENESS_WEIGHTS[entry_kinds]
    # A feature that no other film has can match nothing, and would only make its film seem far from all.
    tfidf *= np.where(n_having > 1, 1, 0.3)
    tfidf /= np.sqrt(np.bincount(rows, tfidf**2))[rows]
    return weights, tfidf


def _leading_people(
    rows: np.ndarray, columns: np.ndarray, kinds: np.ndarray, billing: np.ndarray, n_movies: int
) -> sparse.csr_array:
    named = np.isin(kinds[columns], (DIRECTOR, ACTOR)) & (billing >= LEADING)
    return sparse.csr_array((np.ones(named.sum()), (rows[named], columns[named])), (n_movies, len(kinds)))


def _rates(entries: Entries, kinds: np.ndarray, movie_weights: np.ndarray) -> np.ndarray:
    sums = np.bincount(entries.columns, entries.counts * movie_weights[entries.rows], len(kinds))
    totals = np.where(kinds == WORD, sums[kinds == WORD].sum(), movie_weights.sum())
    return np.clip(sums / totals, 1e-9, 0.999)


def _standing(
    entry_rows: np.ndarray,
    entry_columns: np.ndarray,
    entry_kinds: np.ndarray,
    billing: np.ndarray,
    raters: np.ndarray,
    stars: np.ndarray,
) -> np.ndarray:
    """Average the stars, then the log raters, of the *other* films by each film's directors and actors."""
    standing = []
    for kind in (DIRECTOR, ACTOR):
        chosen = entry_kinds == kind
        rows, columns, parts = entry_rows[chosen], entry_columns[chosen], billing[chosen]
        movies = np.bincount(columns, parts)[columns] - parts
        for values in (stars, np.log1p(raters)):
            own = parts * values[rows]
            others = (np.bincount(columns, own)[columns] - own) / (movies + 1)
            total = np.maximum(np.bincount(rows, parts, len(raters)), 1)
            standing.append(np.bincount(rows, parts * others, len(raters)) / total)
    return np.column_stack(standing)


def _spread(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    known = ~np.isnan(values)
    if not known.any():
        return 0.0, 1.0
    mean = np.average(values[known], weights=weights[known])
    # The added 25 keeps a catalogue of near-identical films from making one year or minute decisive.
    return float(mean), float(np.average((values[known] - mean) ** 2, weights=weights[known])) + 25
