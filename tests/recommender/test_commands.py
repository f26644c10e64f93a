import csv
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from catalog.models import Movie, OutsideId
from recommender.serving.picks import picks_for
from recommender.serving.recommendations import recommend_movies
from recommender.serving.viewer import Viewer
from recsite.accounts.models import User


@pytest.fixture
def numbered(trained):
    """Each film's MovieLens id is its own id plus 1000."""
    for movie in Movie.objects.all():
        OutsideId.objects.create(movie=movie, source=OutsideId.MOVIELENS, value=movie.pk + 1000)
    return trained


def run(*args):
    out, err = StringIO(), StringIO()
    call_command(*args, stdout=out, stderr=err)
    return list(csv.reader(StringIO(out.getvalue()))), err.getvalue()


def test_recommend_prints_the_sites_list(numbered, fan):
    picks = recommend_movies(Viewer(fan), limit=5).picks

    (header, *rows), _ = run("recommend", "maya", "--limit", "5", "--csv", "--reasons")

    assert header == ["username", "rank", "movielens_id", "title", "like_probability", "reason"]
    assert [(int(row[2]) - 1000, row[5]) for row in rows] == [
        (pick.movie.pk, pick.reason.text) for pick in picks
    ]


def test_recommend_gives_the_same_picks_without_reasons(numbered, fan):
    with_reasons, _ = run("recommend", "maya", "--csv", "--reasons")

    assert run("recommend", "maya", "--csv")[0] == [row[:-1] for row in with_reasons]


def test_recommend_all_covers_every_account_and_keeps_titles_as_text(numbered, fan):
    Movie.objects.update(title="=1+1")

    (_, *rows), _ = run("recommend", "--all", "--limit", "1", "--csv")

    assert [(row[0], row[3]) for row in rows] == [
        (user.username, "'=1+1") for user in User.objects.order_by("id")
    ]


def test_a_members_name_may_be_typed_in_any_case(numbered, fan):
    assert run("recommend", "MAYA", "--csv") == run("recommend", "maya", "--csv")
    assert run("export_ratings", "Maya") == run("export_ratings", "maya")


def test_recommend_names_an_unknown_account(db):
    with pytest.raises(CommandError, match="no account named 'nobody'"):
        run("recommend", "nobody")


def test_predict_answers_every_row_in_order(numbered, fan, tmp_path):
    [pick] = picks_for(Viewer(fan), [numbered.action[0]])
    movie = str(pick.movie.pk + 1000)
    pairs = tmp_path / "pairs.csv"
    pairs.write_text(f"My pairs\nMovieLens_ID;Username\n7;maya\n\n{movie};nobody\n{movie};maya\n")

    (_, *rows), warnings = run("predict", pairs)

    answer = [f"{pick.like_probability:.4f}", f"{pick.stars:.3f}"]
    assert rows == [["maya", "7", "", ""], ["nobody", movie, "", ""], ["maya", movie, *answer]]
    assert warnings.splitlines() == [
        "Line 3: there is no film '7'.",
        "Line 5: there is no account named 'nobody'.",
    ]


def test_predict_says_which_columns_it_needs(db, tmp_path):
    (tmp_path / "pairs.csv").write_text("user,film\nmaya,1\n")

    with pytest.raises(CommandError, match="username and movielens_id"):
        run("predict", tmp_path / "pairs.csv")
