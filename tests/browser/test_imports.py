"""Bringing ratings in and taking them out."""

import pytest
from playwright.sync_api import expect

from recsite.portability.imports.jobs import work_on_import
from tests.browser.checks import assert_accessible
from tests.factories import make_movie
from tests.recsite.portability.files import SHEET, stars

FILE = SHEET + "Heat,1996,8,03/04/2018\nEmma,1996,6,\nTiburón,1975,10,\nUp,2009,great,\n"


@pytest.mark.parametrize("scripts", [True, False], ids=["with JavaScript", "without"])
def test_a_member_imports_answers_reviews_exports_and_undoes(open_page, member, scripts):
    make_movie("Heat", 1995), make_movie("Jaws", 1975)
    for director in ("Douglas McGrath", "Diarmuid Lawrence"):
        make_movie("Emma", 1996, directors=[director], genres=["Romance"])
    page = open_page(member, java_script_enabled=scripts)

    def arrive_at(heading):
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        if scripts:  # axe is a script too.
            assert_accessible(page)

    page.goto("/import/")
    file = {"name": "my films.csv", "mimeType": "text/csv", "buffer": FILE.encode()}
    page.get_by_label("Your export or sheet").set_input_files(file)
    page.get_by_role("button", name="Import", exact=True).click()
    arrive_at("Importing your ratings")
    work_on_import(member.imports.get().pk)

    arrive_at("Some questions about your file")
    page.get_by_label("10", exact=True).check()
    page.get_by_label("The day").check()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("Waiting to start")).to_be_visible()
    work_on_import(member.imports.get().pk)

    arrive_at("1 rating imported")
    expect(page.get_by_text("Heat (1996) → Heat (1995)")).to_be_visible()
    page.get_by_role("link", name="Choose the film", exact=True).click()
    arrive_at("Which film did you mean?")
    page.get_by_role("listitem").filter(has_text="Diarmuid Lawrence").get_by_role("button").click()

    page.get_by_role("link", name="All rows").click()
    arrive_at("All rows")
    expect(page.get_by_text("“great” is not a rating.")).to_be_visible()
    page.get_by_role("link", name="Find the film").click()
    page.get_by_label("Title in this catalogue").fill("jaws")
    page.get_by_role("button", name="Find", exact=True).click()
    expect(page.get_by_role("button", name="This one")).to_be_visible()
    arrive_at("Find “Tiburón (1975)”")
    page.get_by_role("button", name="This one").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("3 ratings imported")
    assert stars(member) == {"Heat": 4, "Emma": 3, "Jaws": 5}

    report = page.url
    page.goto("/export/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert ",Heat,1995,4.0,2018-04-03" in download.value.path().read_text()

    page.goto(report)
    page.get_by_role("button", name="Undo this import").click()
    page.get_by_role("button", name="Undo the import").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("This import was undone")
    assert stars(member) == {}
