"""The site in Korean: who gets it, and that no English is left in it."""

import html
import re
from pprint import pformat

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.core import mail
from django.test import Client
from django.urls import get_resolver

from catalog.models import Movie, OtherTitle, Person
from catalog.movies.refreshing import refresh_movies
from recommender.models import Evaluation
from recommender.training.pipeline import train_now
from recsite.accounts.models import User
from recsite.accounts.tasks import send_reset_mail
from tests.api_client import ApiClient
from tests.recsite.web.api.world import furnish

KOREAN = {"Accept-Language": "ko-KR,ko;q=0.9,en;q=0.8"}
NAMES = (
    "Recsite IMDb TMDB MovieLens GroupLens Letterboxd Trakt Criticker Simkl Yamtrack Wikidata Wikimedia "
    "English "
    "Excel OpenDocument EASE Django Mac README RMSE JSON nDCG zip ml-32m CSV ZIP PIN API UTF UTC SA RECSITE"
)
# What Django's own admin leaves in English, and the identifiers that ours shows.
IN_THE_ADMIN = (
    "Search True False LDAP Single Sign Command Control imdb tmdb movielens wikidata action horror romance"
)
TAG = re.compile(r"""<(?:"[^"]*"|'[^']*'|[^>])*>""")
# Other sites' menus, and examples of what must be typed in English.
QUOTED = r"(?:Settings|Resources|Your ratings) →[^.]*|“The Matrix”|“director”|/abc123\.jpg|tt\d+|\w+_\w+"


def language_of(response):
    return re.search(r'<html lang="(\w+)"', response.text)[1]


def english_in(page, allowed):
    page = re.sub(r"(?s)<(script|style|code|pre|textarea)\b.*?</\1>", " ", page)
    page = re.sub(r'(?s)<(p|span|small)[^>]* lang="en".*?</\1>', " ", page)
    spoken = re.findall(r'\b(?:aria-label|placeholder|title|alt|label)="([^"]*)"', page)
    text = html.unescape(" | ".join([TAG.sub(" ", page), *spoken]))
    words = re.findall(r"[A-Za-z]{3,}", re.sub(rf"{QUOTED}|https?://\S+", " ", text))
    return {word for word in words if word not in allowed} | set(
        re.findall(r"[을이은과]\([를가는와]\)|\(으\)", text)
    )


@pytest.fixture
def korean_names(site):
    Movie.objects.filter(pk=site.reynolds[3].pk).update(korean_title="프리 가이")
    Person.objects.filter(name="Ryan Reynolds").update(korean_name="라이언 레이놀즈")
    refresh_movies([site.reynolds[3].pk])
    return site.reynolds[3]


@pytest.mark.slow
def test_no_page_has_english_but_the_names_of_things(member, fan, site, korean_names):
    User.objects.filter(pk=member.pk).update(is_staff=True, is_superuser=True, language="ko")
    train_now(kind="tune")
    furnish(member, site.romance[0], site.romance[1:2])
    Evaluation.objects.filter(figures={}).delete()
    client, visitor = Client(), Client(headers=KOREAN)
    client.force_login(member)
    stored = [
        *Movie.all_objects.values_list("title", flat=True),
        *OtherTitle.objects.values_list("title", flat=True),
        *Person.objects.values_list("name", flat=True),
        *User.objects.values_list("username", flat=True),
        *User.objects.values_list("dataset", flat=True),
    ]
    allowed = set(re.findall(r"[A-Za-z]+", " ".join([NAMES, *stored])))
    keys = {
        "films": korean_names.pk,
        "people": Person.objects.get(name="Ryan Reynolds").pk,
        "genres": "action",
        "nights": member.movie_nights.first().pk,
        "import": member.imports.last().pk,
        "children": member.children.get().pk,
    }
    found, pages = {}, 0
    for _, pattern, _, _ in extract_views_from_urlpatterns(get_resolver().url_patterns):
        route = simplify_regex(pattern)
        address = re.sub(r"<[^>]+>", str(keys.get(route.split("/")[1], 0)), route)
        is_admin = route.startswith("/admin/")
        # Django names its permissions in English, in the database.
        if route.startswith(("/api/", "/covers/", "/admin/auth/")) or (is_admin and "<" in route):
            continue
        for reader in [client] if is_admin else [client, visitor]:
            response = reader.get(address)
            if response.text and response["Content-Type"].startswith("text/html"):
                pages += 1
                if words := english_in(
                    response.text, allowed | set(IN_THE_ADMIN.split()) if is_admin else allowed
                ):
                    found[address] = words
    assert not found, pformat(found)
    assert pages > 60


def test_browser_decides_until_the_member_chooses(member, member_client):
    assert language_of(member_client.get("/browse/", headers=KOREAN)) == "ko"
    assert language_of(member_client.get("/browse/", headers={"Accept-Language": "fr"})) == "en"
    assert "Accept-Language" in member_client.get("/browse/")["Vary"]

    assert member_client.post("/language/?back=/browse/", {"language": "ko"}).url == "/browse/"
    other_device = Client()
    other_device.force_login(member)
    assert language_of(other_device.get("/no-such-page/")) == "ko"

    assert member_client.post("/language/?back=//example.org/", {"language": "en"}).url == "/"
    assert language_of(other_device.get("/browse/", headers=KOREAN)) == "en"
    member_client.post("/language/", {"language": ""})
    assert language_of(other_device.get("/browse/", headers=KOREAN)) == "ko"


def test_visitors_choice_holds_for_pages_and_not_for_the_api(client, db):
    client.post("/language/", {"language": "ko"})
    assert "로그인" in client.get("/accounts/login/").text
    assert client.get("/api/v1/nothing/").json()["error"]["message"].isascii()
    assert "Sign in" in Client().get("/accounts/login/").text


def test_api_is_korean_only_when_asked_and_takes_back_what_it_gave(member, korean_names):
    api, path = ApiClient(member), f"/api/v1/movies/{korean_names.pk}/"
    before = api.read(path.removeprefix("/api/v1/"))
    assert api.put("me/language/", {"language": "ko"}).json()["language"] == "ko"
    assert api.put("me/language/", {"language": "fr"}).status_code == 400
    assert api.read(path.removeprefix("/api/v1/")) == before
    assert "english_title" not in before

    client = Client(headers=KOREAN)
    movie = client.get(path).json()
    assert (movie["title"], movie["english_title"]) == ("프리 가이", korean_names.title)
    assert "라이언 레이놀즈" in [person["name"] for person in movie["cast"]]
    assert "액션" in movie["genres"]
    found = client.get("/api/v1/movies/", {"genre": "액션", "limit": 100}).json()["results"]
    assert korean_names.pk in [one["id"] for one in found]
    assert re.search("[가-힣]", client.get("/api/v1/ratings/").json()["error"]["message"])


def test_reason_is_a_whole_korean_sentence_and_english_is_untouched(member_client, fan, korean_names):
    train_now(kind="refresh")
    english, korean = (
        "Because you liked action with Ryan Reynolds",
        "라이언 레이놀즈가 나온 액션 영화를 좋아하셨기 때문에",
    )
    for headers, shown, absent in [({}, english, korean), (KOREAN, korean, english), ({}, english, korean)]:
        page = member_client.get("/for-you/", headers=headers).text
        assert shown in page
        assert absent not in page


def test_film_has_its_korean_title_on_page_and_cover_and_is_found_by_it(client, korean_names):
    page = client.get(korean_names.get_absolute_url(), headers=KOREAN).text
    assert "<h1>프리 가이</h1>" in page
    assert f'lang="en">{html.escape(korean_names.title)}<' in page
    cover = re.search(r'class="cover" src="([^"]+)"', page)[1]
    assert "프리 가이" in client.get(cover).text
    assert "프리 가이" in client.get("/suggest/", {"q": "ㅍㄹㄱㅇ"}, headers=KOREAN).text


@pytest.mark.parametrize(
    ("chosen", "asked_in", "word"),
    [("", "ko", "비밀번호"), ("ko", "en", "비밀번호"), ("en", "ko", "password")],
)
def test_mail_is_in_the_chosen_language_or_that_of_the_request(member, chosen, asked_in, word):
    address = "maya@example.org"
    User.objects.filter(pk=member.pk).update(email=address, confirmed_email=address, language=chosen)
    send_reset_mail(member.pk, asked_in)
    assert word in mail.outbox[0].subject
    assert word in mail.outbox[0].body
