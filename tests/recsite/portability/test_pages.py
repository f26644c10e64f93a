import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from catalog.models import Import
from tests.factories import make_movie
from tests.recsite.portability.files import SHEET, bring, outcomes, upload

pytestmark = pytest.mark.usefixtures("movies")

MARKUP = "<img src=x onerror=alert(1)>"


def pages_of(job):
    paths = [reverse(f"import_{name}", args=[job.pk]) for name in ("report", "rows", "review")]
    return [*paths, reverse("import_choose", args=[job.pk, job.rows.waiting().latest("id").pk])]


def test_only_the_owner_reaches_an_import(client, member, stranger):
    job = bring(member, SHEET + "Emma,1996,3,")
    reads = [*pages_of(job), reverse("import_progress", args=[job.pk])]
    writes = [reads[0], reads[3], reverse("import_undo", args=[job.pk])]
    for path in [*reads, reverse("import"), reverse("export") + "?format=json"]:
        assert client.get(path).url.startswith(reverse("account_login"))
    client.force_login(stranger)
    assert {client.get(path).status_code for path in reads} == {404}
    assert {client.post(path).status_code for path in writes} == {404}
    assert outcomes(job) == ["ambiguous"]


def test_a_files_text_stays_text(member_client, member):
    job = bring(member, f"{SHEET}Up,2009,{MARKUP},\n{MARKUP},2000,3,", name=MARKUP)
    for path in [reverse("import"), *pages_of(job)]:
        text = member_client.get(path).text
        assert "&lt;img src=x" in text
        assert MARKUP not in text


def test_a_refused_file_is_explained_on_the_form(member_client):
    response = member_client.post(reverse("import"), {"file": upload(b"")})
    assert response.status_code == 400
    assert "The file is empty." in response.text


def test_only_staff_are_offered_the_look_up(member_client, member):
    path = bring(member, SHEET + "Dune,2021,4,").get_absolute_url()
    assert "Wikidata" not in member_client.get(path).text
    member.is_staff = member.is_superuser = True
    member.save()
    assert reverse("admin:catalog_look_up") in member_client.get(path).text


def test_query_counts_do_not_grow_with_the_rows(member_client, member):
    def count_queries(job):
        paths = pages_of(job)[:3]
        with CaptureQueriesContext(connection) as queries:
            assert {member_client.get(path).status_code for path in paths} == {200}
        return len(queries)

    few = SHEET + "Emma,1996,3,\nHeat,1996,4,\n"
    many = few + "Emma,,3,\nEmma,1997,3,\nEmma,1995,3,\nUp,2010,4,\nJaws,1975,2,"
    assert count_queries(bring(member, few)) == count_queries(bring(member, many))


def test_undoing_a_finished_import_asks_first(member_client, member):
    job = Import.objects.create(user=member, file_name="mine.csv", status=Import.Status.DONE)
    address = reverse("import_undo", args=[job.pk])

    assert "Undo the import of mine.csv?" in member_client.post(address, follow=True).text
    assert member.imports.get().status == "done"
    member_client.post(address, {"confirmed": ""})
    assert member.imports.get().status == "undone"


def test_candidates_show_their_directors_and_leads(member_client, member):
    make_movie("Emma", 1996, directors=["Ann Other"], cast=["First Lead", "Second Lead"])
    text = member_client.get(pages_of(bring(member, SHEET + "Emma,1996,3,"))[2]).text
    assert "Directed by Ann Other<" in text
    assert "With First Lead, Second Lead<" in text
