"""Nothing that a process remembers of pages or of the engine's answers outlives what it rests on."""

import pytest
from django.template import engines

from catalog.models import Movie
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.lists import add_to_watchlist, hide_movie
from recommender.feedback.corrections import correct_taste
from recommender.serving import answers
from tests.factories import rate


def edit(site, user):
    Movie.objects.update(year=1971, plot="A new premise.")
    Movie.objects.filter(pk=site.action[0].pk).update(title="Renamed")
    refresh_movies(Movie.objects.values_list("id", flat=True))


CHANGES = [
    lambda site, user: rate(user, {site.romance[5]: 5, site.action[5]: 1}),
    lambda site, user: rate(user, {site.romance[5]: 0.5}),
    lambda site, user: add_to_watchlist(user=user, movie=site.horror[0]),
    lambda site, user: hide_movie(user=user, movie=site.action[6], reason="not_interested"),
    lambda site, user: correct_taste(user=user, kind="genre", key="Action", effect="mute"),
    lambda site, user: correct_taste(user=user, kind="genre", key="Horror", effect="never"),
    edit,
]


@pytest.mark.parametrize("route", ["/for-you/", "/browse/", "/taste/", "/films/{}/", "/films/{}/why/"])
def test_a_page_is_what_a_new_process_would_give(trained, fan, member_client, monkeypatch, route):
    monkeypatch.setattr("django.middleware.csrf._mask_cipher_secret", lambda secret: secret)

    def page():
        return member_client.get(route.format(trained.action[0].pk)).text

    page()
    for change in CHANGES:
        change(trained, fan)
        remembering = page()
        answers._holders.cache_clear()
        with monkeypatch.context() as patch:
            patch.setattr("recsite.web.templating.memoizing.MemoizedNode.recall", lambda node, key: None)
            assert remembering == page()
        page()


def test_a_part_is_rendered_once_for_each_key_and_stays_escaped():
    template = engines["django"].from_string("{% memoize name %}{{ name }} {{ count }}{% endmemoize %}")

    texts = [
        template.render({"name": name, "count": count}) for count, name in enumerate(["<a>", "b", "<a>"])
    ]

    assert texts == ["&lt;a&gt; 0", "b 1", "&lt;a&gt; 0"]
