import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine import nearest_kernel
from recommender.engine.collaborative.neighbours import MemberNeighbours, fit_neighbours
from recommender.engine.collaborative.rating_stats import fit_rating_stats
from recommender.engine.settings import Measure, Settings, Transform
from recommender.engine.similarity import nearest, transformed
from tests.recommender.engine.planted import two_camps

# Leskovec, Rajaraman and Ullman, Mining of Massive Datasets, chapter 9.
A, B, C, D = range(4)
UTILITY = sp.csr_matrix(
    [[4, 0, 0, 5, 1, 0, 0], [5, 5, 4, 0, 0, 0, 0], [0, 0, 0, 2, 4, 5, 0], [0, 3, 0, 0, 0, 0, 3]]
)


@pytest.mark.parametrize(
    ("measure", "transform", "to_b", "to_c"),
    [
        ("jaccard", "raw", 1 - 4 / 5, 1 - 1 / 2),
        ("jaccard", "rounded", 1 - 3 / 4, 1 - 1),
        ("dice", "raw", 2 / 6, 4 / 6),
        ("cosine", "raw", 0.380, 0.322),
        ("cosine", "centred", 0.092, -0.559),
        ("pearson", "raw", 0.092, -0.559),
    ],
)
def test_utility_matrix(measure, transform, to_b, to_c):
    found = nearest(transformed(UTILITY, transform), 3, measure)

    assert (found[A, B], found[A, C]) == pytest.approx((to_b, to_c), abs=5e-4)


def test_centring_subtracts_each_rows_own_mean():
    assert transformed(UTILITY, "centred")[A].data == pytest.approx([2 / 3, 5 / 3, -7 / 3])


def test_a_row_that_centres_to_zeros_is_similar_to_nobody():
    found = nearest(transformed(UTILITY, "centred"), 3).toarray()

    assert not found[D].any()
    assert not found[:, D].any()


def test_shrinkage_weakens_small_overlaps_most():
    found = nearest(UTILITY, 3, shrinkage=2)

    assert (found[A, B], found[A, C]) == pytest.approx((0.380 * 1 / 3, 0.322 * 2 / 4), abs=5e-4)


def plain_arithmetic(stars, measure, shrinkage):
    rated = (stars > 0).astype(float)
    shared, sizes = rated @ rated.T, rated.sum(1)[:, None] + rated.sum(1)
    if measure == "pearson":
        stars = rated * (stars - stars.sum(1, keepdims=True) / rated.sum(1, keepdims=True).clip(1))
    norms = np.linalg.norm(stars, axis=1).clip(1e-6)
    by_sets = {"jaccard": shared / (sizes - shared).clip(1), "dice": 2 * shared / sizes.clip(1)}
    found = by_sets.get(measure, stars @ stars.T / np.outer(norms, norms))
    found *= shared / (shared + shrinkage).clip(1)
    np.fill_diagonal(found, -np.inf)
    return found


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    shape=st.tuples(st.integers(2, 300), st.integers(1, 30)),
    density=st.sampled_from([0.03, 0.3, 0.9]),
    k=st.sampled_from([1, 2, 7, 40, 500]),
    measure=st.sampled_from(Measure),
    shrinkage=st.sampled_from([0, 5]),
    tile_cells=st.sampled_from([3000, 10**6]),
    sparse_below=st.sampled_from([0, np.inf]),
)
def test_nearest_agrees_with_plain_arithmetic(
    shape, density, k, measure, shrinkage, tile_cells, sparse_below
):
    rng = np.random.default_rng(shape)
    stars = rng.integers(1, 11, shape) / 2 * (rng.random(shape) < density)
    exact, rows = plain_arithmetic(stars, measure, shrinkage), sp.csr_matrix(stars)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nearest_kernel, "TILE_CELLS", tile_cells)
        patch.setattr(nearest_kernel, "SPARSE_BELOW", sparse_below)
        found = nearest(rows, k, measure, shrinkage)

    dense, kept = found.toarray(), min(k, len(stars) - 1)
    np.testing.assert_allclose(dense[dense != 0], exact[dense != 0], atol=1e-5)
    stored = [np.sort(np.pad(row.data, (0, kept - row.nnz))) for row in found]
    np.testing.assert_allclose(stored, np.sort(exact)[:, -kept:], atol=1e-5)
    np.testing.assert_array_equal(rows.toarray(), stars)


@pytest.mark.parametrize("sparse_below", [0, np.inf])
def test_of_equally_similar_rows_the_lowest_are_kept(monkeypatch, sparse_below):
    monkeypatch.setattr(nearest_kernel, "SPARSE_BELOW", sparse_below)
    found = nearest(sp.csr_matrix(np.ones((300, 2))), 3)

    assert [sorted(found[row].indices) for row in (0, 2, 29)] == [[1, 2, 3], [0, 1, 3], [0, 1, 2]]


def test_repeated_entries_are_added_up():
    rows = sp.csr_matrix(([1.0, 2.0, 4.0, 3.0, 4.0], [0, 0, 1, 0, 1], [0, 3, 5]))

    assert nearest(rows, 1)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize(("shape", "k"), [((0, 0), 3), ((1, 4), 3), ((3, 0), 3), ((3, 4), 0)])
def test_with_nothing_to_compare_the_result_is_empty(shape, k):
    found = nearest(sp.csr_matrix(np.ones(shape)), k)

    assert (found.shape, found.nnz) == ((shape[0], shape[0]), 0)


@pytest.mark.parametrize(
    ("rows", "k", "measure", "message"),
    [
        (UTILITY, -1, "cosine", "negative"),
        (UTILITY, 1, "euclid", "euclid"),
        (UTILITY * np.nan, 1, "dice", "finite"),
    ],
)
def test_bad_arguments_are_refused(rows, k, measure, message):
    with pytest.raises(ValueError, match=message):
        nearest(rows, k, measure)


@pytest.mark.parametrize("measure", Measure)
@pytest.mark.parametrize("transform", Transform)
def test_a_request_finds_the_same_member_neighbours_as_nearest(measure, transform):
    data, chosen = two_camps(), Settings(measure=measure, transform=transform)
    neighbours = fit_neighbours(data.ratings, 40, chosen)
    scorer = MemberNeighbours(
        neighbours, fit_rating_stats(data.ratings, 40).popular(data.movies.fame), chosen
    )

    found = scorer.similarities(data.ratings.histories(np.array([0]))[0])

    expected = nearest(transformed(neighbours.stars, transform), 39, measure, chosen.shrinkage).toarray()
    np.testing.assert_allclose(found[1:], expected[0, 1:], atol=1e-5)
    assert expected.any()
