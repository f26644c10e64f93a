from django.utils import timezone

from recommender.feedback import movie_nights
from recommender.models import MovieNight
from tests.factories import make_user


def test_expired_link_admits_nobody_until_it_is_renewed(client, member, stranger):
    night = movie_nights.start_night(user=member)
    MovieNight.objects.update(invitation_expires_at=timezone.now())
    client.force_login(stranger)
    assert "This invitation has ended" in client.post(f"/nights/join/{night.invitation}/").text
    client.force_login(member)
    assert "has expired" in client.get(f"/nights/{night.pk}/").text
    link = client.post(f"/nights/{night.pk}/renew/", follow=True).context["link"]
    client.force_login(stranger)
    client.get(link)
    assert night.guests.count() == 1
    client.post(link)
    assert night.guests.count() == 2


def test_the_link_starts_with_the_sites_public_address(member_client, settings):
    settings.SITE_URL = "https://films.example.org"
    link = member_client.post("/nights/", follow=True).context["link"]
    assert link.startswith("https://films.example.org/nights/join/")


def test_full_night_says_so(member_client, stranger, monkeypatch):
    night = movie_nights.start_night(user=stranger)
    monkeypatch.setattr(movie_nights, "MOST_GUESTS", 1)
    assert "is full" in member_client.post(f"/nights/join/{night.invitation}/").text


def test_guest_named_like_a_dictionary_method_is_listed(client, trained):
    guest = make_user("items")
    client.force_login(guest)
    assert "<dt>items</dt>" in client.post("/nights/", follow=True).text


def test_popular_fallback_says_so(member_client, site):
    assert "These are popular films" in member_client.post("/nights/", follow=True).text


def test_only_the_last_guest_is_asked_before_leaving(client, member, stranger):
    night = movie_nights.start_night(user=member)
    movie_nights.join_night(user=stranger, night=night)
    address = f"/nights/{night.pk}/leave/"
    client.force_login(stranger)
    assert client.post(address).url == "/nights/"

    client.force_login(member)
    assert "You are its last guest" in client.post(address, follow=True).text
    assert member.movie_nights.exists()
    client.post(address, {"confirmed": ""})
    assert not member.movie_nights.exists()
