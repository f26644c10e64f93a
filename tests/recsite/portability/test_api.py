import pytest

from recsite.portability import api
from recsite.portability.imports import uploading
from tests.api_client import ApiClient, problem
from tests.recsite.portability.files import SHEET, bring, stars, upload

pytestmark = pytest.mark.usefixtures("movies", "instant_worker")


def test_upload_question_report_review_and_undo(member, movies):
    client = ApiClient(member)
    response = client.upload("imports/", {"file": upload(SHEET + "Heat,1995,8,\nEmma,1996,6,\nDune,2021,9,")})
    assert response.status_code == 202
    path = f"imports/{response.json()['id']}/"
    assert [question["name"] for question in client.read(path)["questions"]] == ["scale"]
    assert "scale" in problem(client.post(path + "answers/", {"date_order": "day-first"}), 400)["fields"]

    report = client.post(path + "answers/", {"scale": "10"}).json()
    counts = {count["outcome"]: count["rows"] for count in report["counts"]}
    assert (report["status"], counts) == ("done", {"rated": 1, "ambiguous": 1, "missing": 1})
    assert [row["line"] for page in client.pages(path + "rows/", limit=2) for row in page] == [2, 3, 4]

    [row] = client.read(path + "rows/", show="ambiguous")["results"]
    first, second = (movie["id"] for movie in row["candidates"])
    for _ in range(2):
        assert client.put(f"{path}rows/{row['id']}/", {"movie_id": first}).json()["outcome"] == "rated"
    assert client.put(f"{path}rows/{row['id']}/", {"movie_id": second}).json()["movie"]["id"] == second
    [row] = client.read(path + "rows/", show="missing")["results"]
    assert client.post(f"{path}rows/{row['id']}/add-movie/").json()["outcome"] == "rated"
    assert (stars(member), member.ratings.count()) == ({"Heat": 4, "Emma": 3, "Dune": 4.5}, 3)

    for _ in range(2):
        assert client.post(path + "undo/").json()["status"] == "undone"
    assert stars(member) == {}


def test_answers_can_come_with_the_file(member):
    ApiClient(member).upload("imports/", {"file": upload(SHEET + "Heat,1995,8,"), "scale": "20"})
    assert stars(member) == {"Heat": 2}


def test_bad_large_and_too_many_uploads_are_refused_at_once(member, monkeypatch):
    def send(text):
        return ApiClient(member).upload("imports/", {"file": upload(text)})

    assert "No header row" in problem(send("hello"), 400)["fields"]["file"][0]
    monkeypatch.setattr(uploading, "MAX_UNFINISHED", 1)
    send(SHEET + "Heat,1995,8,")
    assert "unfinished" in problem(send(SHEET + "Heat,1995,8,"), 400)["message"]
    monkeypatch.setattr(api, "MAX_BYTES", 5)
    problem(send(SHEET), 413)
    assert member.imports.count() == 1


def test_another_members_import_is_not_found(member, stranger):
    job = bring(member, SHEET + "Emma,1996,3,")
    client, path = ApiClient(stranger), f"imports/{job.pk}/"
    for response in (
        client.get(path),
        client.get(path + "rows/"),
        client.post(path + "undo/"),
        client.post(path + "answers/", {}),
        client.put(f"{path}rows/{job.rows.get().pk}/", {"movie_id": None}),
    ):
        problem(response, 404)
    assert client.read("imports/")["results"] == []


def test_each_export_is_a_download(member):
    bring(member, SHEET + "Heat,1995,4,2020-01-01")
    client = ApiClient(member)
    assert client.get("export/").text.splitlines()[1] == "tt0113277,Heat,1995,4.0,2020-01-01"
    response = client.get("export/", {"format": "letterboxd"}, headers={"Accept": "text/csv"})
    assert response.text.splitlines()[1] == "tt0113277,949,Heat,1995,4.0,2020-01-01"
    assert "attachment" in response["Content-Disposition"]
    assert client.read("export/", format="json")["ratings"][0]["rated_at"] == "2020-01-01T00:00:00Z"
    problem(client.get("export/", {"format": "xml"}), 400)
