from django.urls import reverse

from catalog.models import Person
from catalog.ratings.lists import add_to_watchlist, hide_movie
from catalog.ratings.writing import rate_roughly
from recommender.feedback.corrections import correct_taste
from recommender.feedback.movie_nights import start_night
from tests.browser.checks import assert_accessible


def visit(page, urls):
    for url in urls:
        assert page.goto(url).status in (200, 400), url
        assert_accessible(page)


def test_a_visitors_pages(page, site, settings):
    settings.MAIL_IS_SET_UP = True
    names = ["home", "account_login", "account_signup", "account_reset_password"]
    person = Person.objects.get(name="Ryan Reynolds")
    visit(page, [*map(reverse, names), person.get_absolute_url(), site.proposal.get_absolute_url()])


def test_a_members_pages(member_page, fan, trained):
    add_to_watchlist(user=fan, movie=trained.action[0])
    hide_movie(user=fan, movie=trained.action[1], reason="seen")
    rate_roughly(user=fan, movie=trained.action[2], liked=True)
    correct_taste(user=fan, kind="genre", key="Horror", effect="never")
    night, movie = start_night(user=fan), trained.reynolds[3]
    urls = [
        *map(reverse, ["onboarding", "ratings", "watchlist", "hidden", "taste", "movie_nights"]),
        "/for-you/?genre=action&without=horror&year_from=2004",
        "/browse/?q=ryan",
        "/browse/?page=0",
        "/genres/horror/",
        reverse("movie", args=[movie.pk]),
        reverse("why", args=[movie.pk]),
        reverse("movie_night", args=[night.pk]),
    ]
    visit(member_page, urls)


def test_account_pages_and_an_empty_list(member_page):
    names = ["account_change_email", "account_change_password", "account_delete"]
    visit(member_page, map(reverse, [*names, "for_you"]))
