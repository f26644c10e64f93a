from playwright.sync_api import expect

from tests.browser.test_journeys import button, card


def click_twice(page, target, gap):
    """At one place on the screen, whatever has come to be there."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    for pause in (gap, 700):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(pause)


def test_a_double_click_acts_once_and_pages_keep_up(member_page, fan, trained, problems):
    page, movie = member_page, trained.reynolds[0]
    ratings = fan.ratings.order_by("movie").values_list("movie", "stars", "rated_at")
    before = list(ratings.all())
    page.goto("/ratings/")
    click_twice(page, button(card(page, movie, "#films"), "2 stars"), 250)
    expect(page.locator("#films .card").first).to_contain_text(movie.title)
    assert len(set(ratings.all()) - set(before)) == 1
    button(page, "Undo").click()
    expect(page.locator("#toast")).to_have_text("Undone.")
    assert list(ratings.all()) == before
    # An answer that is still on its way would clear the next notice.
    expect(page.locator("#films .card").first).not_to_contain_text(movie.title)

    page.context.set_offline(True)
    button(page, f"Remove your rating of {movie.title}").click()
    expect(page.locator("#toast")).to_contain_text("can’t be reached")
    page.context.set_offline(False)
    expect(page.locator("#toast")).to_be_empty()
    problems.clear()
    button(page, f"Remove your rating of {movie.title}").click()
    expect(page.locator("#count")).to_have_text("4")

    page.goto("/welcome/")
    click_twice(page, button(page, "Like"), 250)
    expect(page.get_by_text("5 of 10")).to_be_visible()
    assert fan.ratings.count() == 5

    page.goto("/for-you/")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("From year").fill("90")
    page.keyboard.press("Tab")
    expect(page.get_by_role("alert")).to_contain_text("1870")
    problems[:] = [problem for problem in problems if "400" not in problem]
