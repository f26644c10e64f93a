import numpy as np

from recommender.engine.content.model import fit_content
from recommender.engine.data import no_progress
from recommender.engine.ordering import canonical
from recommender.engine.ranking.examples import make_examples
from recommender.engine.settings import Settings
from tests.recommender.engine.planted import catalogue, training_data


def test_keen_raters_give_more_than_their_share_of_the_examples():
    """One member in ten has 300 ratings, and the rest have 20."""
    rng = np.random.default_rng(0)
    rows = [
        (member, movie, 4.5, day)
        for member in range(60)
        for day, movie in enumerate(rng.permutation(400)[: 20 if member % 10 else 300])
    ]
    data = canonical(training_data(catalogue(["A", "B"] * 200), rows))

    examples = make_examples(data, fit_content(data), Settings(blend_examples=300), no_progress)

    sizes = np.expm1([example.signals[0, example.names.index("pace_size")] for example in examples])
    assert 0.3 < (sizes > 20).mean() < 0.8
