import re

from playwright.sync_api import expect

from catalog.ratings.lists import add_to_watchlist
from tests.browser.checks import PHONE, assert_accessible
from tests.factories import PASSWORD, rate

REASON = "Because you liked action with Ryan Reynolds"


def card(page, movie, within="#picks"):
    return page.locator(f'{within} [data-item="{movie.pk}"]')


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def test_from_sign_up_to_a_reason(page, trained):
    page.goto("/")
    page.get_by_role("link", name="Get your picks").click()
    page.get_by_label("Username").fill("newcomer")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.locator("main button.primary").click()
    page.wait_for_url("/welcome/")

    for answered, movie in enumerate(trained.reynolds[:3], 1):
        page.get_by_label("Search for a film").fill(movie.title)
        button(card(page, movie, "#matches"), "5 stars").click()
        expect(page.get_by_text(f"{answered} of 10")).to_be_visible()
        page.wait_for_timeout(600)  # Sooner, a press in the same place is half of a double click.
    page.get_by_role("link", name="Back to the questions").click()
    page.wait_for_url("/welcome/")

    liked = {movie.title for movie in trained.action}
    unseen = {movie.title for movie in (*trained.reynolds, trained.proposal)}
    while not page.get_by_role("link", name="See your picks").count():
        title = page.locator("#asked").inner_text()
        button(page, "Not seen" if title in unseen else "Like" if title in liked else "Dislike").click()
        expect(page.locator("#asked")).not_to_have_text(title)
    page.get_by_role("link", name="See your picks").click()
    page.wait_for_url("/for-you/")

    shelf = page.locator("section", has=page.get_by_role("heading", name=REASON))
    assert set(shelf.locator(".card-title").all_inner_texts()) == {m.title for m in trained.reynolds[3:]}
    chance = shelf.locator(".chance b").first.inner_text()
    shelf.get_by_role("link", name="Why?").first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"{chance} chance")
    step = page.locator(".steps li", has=page.get_by_role("heading", name="Ryan Reynolds"))
    expect(step.get_by_role("img")).to_have_count(2)
    expect(step.get_by_role("link", name="Deadpool")).to_be_visible()


def test_rating_by_keyboard_alone_changes_for_you_at_once(member_page, fan, trained):
    page = member_page
    page.goto("/for-you/")
    first, second = page.locator("#picks .card-title").all_inner_texts()[:2]
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(".stars :focus").count():
            break
    for key in ("End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)

    expect(page.locator("#toast")).to_contain_text(f"You gave {first} 4.5 stars")
    expect(page.locator("#live .card-title", has_text=first)).to_have_count(0)
    expect(page.locator("#picks .card-link").first).to_be_focused()
    assert fan.ratings.get(movie__title=first).stars == 4.5
    assert not fan.ratings.filter(movie__title=second).exists()
    page.keyboard.press("Control+z")
    expect(page.locator("#picks .card-title").first).to_have_text(first)


def test_hiding_saving_and_undoing_on_a_phone(open_page, fan, trained):
    page, movie = open_page(fan, viewport=PHONE, has_touch=True), trained.reynolds[3]
    page.goto("/for-you/")
    button(card(page, movie), "Not interested").tap()
    expect(card(page, movie, "#live")).to_have_count(0)
    button(page, "Undo").tap()
    card(page, movie).get_by_role("button", name="Watchlist").tap()
    expect(card(page, movie)).to_have_count(0)
    expect(card(page, movie, "#live")).to_have_count(1)  # On the watchlist's shelf

    add_to_watchlist(user=fan, movie=trained.romance[5])
    page.get_by_role("link", name="Watchlist").tap()
    page.wait_for_url("/watchlist/")
    expect(page.locator(".card-title")).to_have_text([trained.romance[5].title, movie.title])
    page.get_by_label("Best for me").check()
    expect(page.locator(".card-title")).to_have_text([movie.title, trained.romance[5].title])


def test_page_stays_where_it_was_when_a_shelf_changes(open_page, fan, trained):
    page = open_page(fan, viewport=PHONE)
    page.goto("/for-you/")
    shelf = page.locator("section", has=page.get_by_role("heading", name=REASON)).get_by_role("list")
    shelf.evaluate("shelf => shelf.scrollIntoView()")
    top = shelf.bounding_box()["y"]
    button(shelf, "Seen it").first.click()
    expect(shelf.locator(".card")).to_have_count(1)
    assert abs(shelf.bounding_box()["y"] - top) < 2


def test_filters_apply_as_they_change_and_live_in_the_address(member_page, fan, trained):
    page = member_page
    page.goto("/for-you/")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_role("group", name="Only these genres").get_by_label("Horror").check()
    expect(page.locator("#picks .card")).to_have_count(5)
    button(card(page, trained.horror[0]), "Seen it").click()
    expect(page.locator("#picks .card")).to_have_count(4)
    page.reload()
    expect(page.locator("#picks .card")).to_have_count(4)

    page.goto("/browse/")
    page.get_by_label("Title, person or story").press_sequentially("dedpool")
    expect(page.locator(".card-title")).to_have_text(["Deadpool"])
    expect(page).to_have_url(re.compile(r"/browse/\?q=dedpool$"))
    button(page, "2 stars").click()
    expect(button(page, "2 stars")).to_have_attribute("aria-pressed", "true")
    expect(button(page, "2 stars")).to_be_focused()


def test_search_box_suggests_as_you_type(page, site):
    page.goto("/")
    page.get_by_label("Search films and people").press_sequentially("safe hou")
    expect(page.locator("#suggestions a").first).to_contain_text("Safe House")
    assert_accessible(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Safe House")


def test_typing_on_while_a_suggestion_is_slow_gives_the_latest_and_no_error(page, site):
    held = []
    page.route("**/suggest/?q=dead", lambda route: held.append(route))
    page.goto("/")
    with page.expect_request("**/suggest/?q=dead"):
        page.get_by_label("Search films and people").fill("dead")
    page.get_by_label("Search films and people").fill("safe")
    page.wait_for_timeout(300)  # Longer than the pause after which a search is sent
    held[0].continue_()
    expect(page.locator("#suggestions a").first).to_contain_text("Safe House")


def test_correcting_taste_shows_at_once_and_can_be_undone(member_page, fan, trained):
    page = member_page
    page.goto("/taste/")
    button(page, "Not because of this: Ryan Reynolds").click()
    expect(page.locator("#favoured")).not_to_contain_text("Ryan Reynolds")
    expect(page.locator("#now")).to_contain_text("Pursuit")
    page.get_by_label("What never to show").select_option(label="Action")
    button(page, "Never show").click()
    expect(page.locator("#now")).not_to_contain_text("Pursuit")
    button(page, "Undo: Never action films").click()
    expect(page.locator("#now")).to_contain_text("Pursuit")


def test_movie_night_from_invitation_to_leaving(open_page, fan, stranger, trained):
    rate(stranger, dict.fromkeys(trained.action[:3], 4))
    host, guest = open_page(fan), open_page(stranger)
    host.goto("/nights/")
    host.get_by_label("Name").fill("Friday")
    button(host, "Start a movie night").click()
    guest.goto(host.get_by_label("Invitation link").input_value())
    expect(guest.get_by_text("They never see your ratings")).to_be_visible()
    assert_accessible(guest)
    button(guest, "Join").click()

    expect(guest.locator(".guests").first.locator("dt")).to_have_text(["maya", "sam"])
    seen = {movie.title for movie in trained.reynolds[:3] + trained.action[:3]}
    assert not seen & set(guest.locator(".card-title").all_inner_texts())
    button(guest, "Leave").click()
    expect(guest.get_by_text("You have left Friday")).to_be_visible()
    host.reload()
    expect(host.locator(".guests").first.locator("dt")).to_have_text(["maya"])


def test_forms_work_without_javascript(open_page, fan, trained):
    page, movie = open_page(fan, java_script_enabled=False), trained.horror[0]
    page.goto("/for-you/")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_role("group", name="Only these genres").get_by_label("Horror").check()
    button(page, "Apply").click()
    button(card(page, movie), "1.5 stars").click()
    expect(page.locator("#picks .card")).to_have_count(4)
    assert fan.ratings.get(movie=movie).stars == 1.5
    button(page, "Undo").click()
    expect(page.locator("#picks .card")).to_have_count(5)


def test_rating_after_the_sign_in_has_ended_leads_to_sign_in(member_page, site):
    member_page.goto(site.proposal.get_absolute_url())
    member_page.context.clear_cookies(name="sessionid")
    button(member_page.locator(".yours"), "4 stars").click()
    expect(member_page).to_have_url(re.compile(rf"/login/\?next=%2Ffilms%2F{site.proposal.pk}%2F$"))
