from recommender.models import TrainingRun
from recommender.serving.live import live_model
from recommender.serving.recommendations import top_picks
from recommender.serving.viewer import Viewer
from recommender.training.pipeline import train_now


def test_a_provisional_model_is_personal_and_the_next_refresh_replaces_it(site, fan):
    train_now(kind="refresh", provisional=True)
    first = live_model()

    assert not first.blend.names
    assert {"Action"} == {
        genre for pick in top_picks(Viewer(fan), limit=3) for genre in pick.movie.genre_names
    }
    assert train_now(kind="refresh").status == TrainingRun.Status.LIVE
    assert live_model() is not first
