"""Choosing tonight's film on a phone: by description, from the watchlist, with children and as a group."""

import re
from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from catalog.models import Movie
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.lists import add_to_watchlist
from recommender.feedback.movie_nights import start_night
from recommender.models import RatingRequest
from tests.browser.checks import PHONE, assert_accessible
from tests.factories import PASSWORD, make_movie


def check(page):
    assert_accessible(page)
    page.set_viewport_size(PHONE)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def titles(page, within):
    return page.locator(f"{within} .card-title")


def test_by_description_and_from_the_watchlist_in_two_taps(open_page, fan, trained):
    short = make_movie("Again", genres=["Comedy"], runtime=95, plot="A guest is stuck in a time loop.")
    for movie in (short, make_movie("Longer", genres=["Comedy"], runtime=130), *trained.action[:4]):
        add_to_watchlist(user=fan, movie=movie)
    page = open_page(fan, viewport=PHONE)

    page.goto("/browse/")
    page.get_by_label("Title, person or story").fill("time loop comedy")
    expect(titles(page, "#films").first).to_have_text("Again")
    check(page)

    page.goto("/for-you/")
    expect(titles(page, "#saved")).to_have_count(6)
    check(page)

    page.goto("/watchlist/")
    page.get_by_role("checkbox", name="Comedy").check()
    page.get_by_label("Under 100 minutes").check()
    expect(titles(page, "#films")).to_have_text(["Again"])
    check(page)
    page.reload()
    expect(page.get_by_label("Under 100 minutes")).to_be_checked()


def test_a_childs_profile_and_the_way_back(open_page, member, site):
    Movie.objects.filter(title="Green Lantern").update(minimum_age=8, labelled_fields=["minimum_age"])
    refresh_movies([site.reynolds[2].pk])
    page = open_page(member, viewport=PHONE)
    page.goto("/children/pin/")
    page.get_by_label("PIN", exact=True).fill("2580")
    page.get_by_label("Your password").fill(PASSWORD)
    button(page, "Save the PIN").click()
    page.get_by_label("Name").fill("Mia")
    page.get_by_label("Age", exact=True).fill("8")
    button(page, "Add the profile").click()
    expect(button(page, "Switch to Mia")).to_be_visible()
    check(page)

    button(page, "Switch to Mia").click()
    expect(page.locator("#asked")).to_have_text("Green Lantern")
    check(page)
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("This page is for grown-ups")
    check(page)
    assert page.goto(site.reynolds[0].get_absolute_url()).status == 404

    page.get_by_role("link", name="Switch back").click()
    page.get_by_label("PIN", exact=True).fill("1111")
    button(page, "Switch back").click()
    expect(page.get_by_text("That isn’t the PIN.")).to_be_visible()
    check(page)
    page.get_by_label("PIN", exact=True).fill("2580")
    button(page, "Switch back").click()
    page.wait_for_url("/for-you/")
    assert page.goto(site.reynolds[0].get_absolute_url()).status == 200


def test_a_vote_on_two_phones(open_page, fan, stranger, trained):
    night, saved = start_night(user=fan), trained.action[0]
    add_to_watchlist(user=stranger, movie=saved)
    host, guest = open_page(fan, viewport=PHONE), open_page(stranger, viewport=PHONE)
    host.goto(f"/nights/{night.pk}/")
    guest.goto(f"/nights/join/{night.invitation}/")
    guest.get_by_label("Share my watchlist").check()
    button(guest, "Join").click()

    button(host.locator("#saved"), f"Nominate {saved.title}").click()
    guest.get_by_label("Find a film to nominate").fill("proposal")
    button(guest.locator("#matches"), "Nominate The Proposal").click()
    button(guest.locator("#nominees li").first, "Vote").click()
    expect(host.locator("#nominees small")).to_have_text([re.compile("2 votes"), re.compile("1 vote")])
    button(host.locator("#nominees li").last, "Veto").click()
    expect(guest.get_by_text("Vetoed by maya")).to_be_visible()
    check(host)

    button(guest, f"Watch {saved.title}").click()
    button(host.locator("#winner"), "4 stars").click()
    expect(host.locator("#winner .note")).to_have_text("Your rating")
    check(host)

    RatingRequest.objects.update(due_at=timezone.now() - timedelta(hours=1))
    guest.goto("/for-you/")
    expect(guest.get_by_text(f"How was {saved.title}?")).to_be_visible()
    check(guest)
    button(guest.locator(".asking"), "3 stars").click()
    expect(guest.locator(".asking")).to_have_count(0)
    assert [user.ratings.get(movie=saved).stars for user in (fan, stranger)] == [4, 3]
