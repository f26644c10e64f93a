from django.utils import timezone
from playwright.sync_api import expect

from catalog.models import Movie
from recommender.feedback.impressions import store_impressions
from recommender.training.pipeline import train_now, train_queued
from tests.browser.checks import assert_accessible
from tests.factories import make_rater, rate
from tests.recommender.training.steps import add_a_rater


def test_an_admin_reads_the_figures_retrains_and_rolls_back(open_page, admin_user, fan, site):
    rate(make_rater(), dict.fromkeys(site.action, 4))  # Enough hidden ratings for every chart.
    train_now()
    store_impressions(
        [(fan.pk, movie.pk, "actor", timezone.now().timestamp()) for movie in Movie.objects.all()]
    )
    page = open_page(admin_user)

    page.goto("/admin/")
    page.get_by_role("link", name="Evaluation dashboard").click()
    expect(page.get_by_role("heading", name="The picks are clearly better")).to_be_visible()
    page.get_by_role("slider").fill("80")
    expect(page.get_by_role("heading", name="Calling a like from 80%")).to_be_visible()
    page.get_by_role("link", name="Settings", exact=True).click()
    page.go_back()
    expect(page.get_by_role("heading", name="Calling a like from 80%")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_value("80")
    assert_accessible(page)

    add_a_rater()
    page.get_by_role("button", name="Retrain now").click()
    expect(page.get_by_text("waiting for a worker")).to_be_visible()
    assert_accessible(page)
    train_queued()
    page.get_by_role("button", name="Roll back to version").click()
    expect(page.get_by_role("button", name="Lift the rollback")).to_be_visible()

    for address in ("/admin/retraining/settings/", "/admin/see-as-member/?member=maya"):
        page.goto(address)
        assert_accessible(page)
