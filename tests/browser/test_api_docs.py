from playwright.sync_api import expect

from recsite.accounts.devices.tokens import create_token


def test_a_member_of_a_private_site_tries_an_endpoint_from_the_docs(member_page, member, settings):
    settings.REQUIRE_SIGN_IN = True
    page = member_page
    page.goto("/api/v1/docs/")

    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(create_token(user=member)[1])
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("Read the member's account").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text('"username": "maya"')
