from playwright.sync_api import expect

from tests.factories import make_movie, rate

STORED = """async () => {
  const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
  const requests = (await Promise.all(stores.map((store) => store.keys()))).flat();
  return {
    files: requests.map((request) => new URL(request.url).pathname).sort(),
    others: [...[localStorage, sessionStorage].flatMap(Object.values), ...(await indexedDB.databases())],
  };
}"""


def test_the_site_installs_says_when_it_is_offline_and_keeps_nothing_private(open_page, member, problems):
    rate(member, {make_movie("A Private Favourite"): 5})
    page = open_page(member, service_workers="allow", viewport={"width": 375, "height": 700})
    page.goto("/ratings/")
    page.wait_for_function("() => navigator.serviceWorker.controller")
    devtools = page.context.new_cdp_session(page)
    assert devtools.send("Page.getAppManifest")["errors"] == []
    refusals = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert [refusal for refusal in refusals if refusal["errorId"] != "in-incognito"] == []

    page.context.set_offline(True)
    page.goto("/watchlist/")
    expect(page.get_by_role("heading")).to_have_text("Recsite can’t be reached")
    assert page.locator("img").evaluate("image => image.naturalWidth") > 0
    page.context.set_offline(False)
    page.get_by_role("link", name="Try again").click()
    expect(page).to_have_title("Watchlist · Recsite")

    page.goto("/ratings/")
    expect(page.get_by_text("A Private Favourite").first).to_be_visible()
    with page.expect_navigation():
        page.locator("form[action='/accounts/logout/']").first.evaluate("form => form.submit()")
    signed_out_at = page.evaluate("location.pathname")  # htmx notes the page that it is on.
    page.context.set_offline(True)
    page.go_back()
    expect(page.get_by_role("heading")).to_have_text("Recsite can’t be reached")
    files = [f"/static/recsite/{name}" for name in ("base.css", "components.css", "logo.svg")]
    assert page.evaluate(STORED) == {"files": files, "others": [signed_out_at]}
    problems[:] = [problem for problem in problems if "ERR_INTERNET_DISCONNECTED" not in problem]
