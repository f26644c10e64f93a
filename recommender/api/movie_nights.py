"""Movie nights. Guests see each other's names and chances, and never their ratings."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieCardJson, movie_cards
from catalog.api.filters import FilterQuery, read_filter
from recommender.feedback import movie_nights as nights
from recommender.models import MovieNight
from recommender.serving.group_picks import night_picks
from recsite.accounts.api.children import ParentView
from recsite.accounts.api.views import MemberView
from recsite.accounts.links import absolute_url
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Text
from recsite.core.api.paging import NumberedPageQuery, Page, PageQuery, make_page, page_of_rows


class NewNightSerializer(serializers.Serializer):
    name = Text(default="", allow_blank=True, max_length=MovieNight.NAME_LENGTH)


class InvitationKeySerializer(serializers.Serializer):
    invitation = Text(max_length=100, trim_whitespace=False, help_text="The key at the end of the link.")


class NightPicksQuery(FilterQuery, PageQuery):
    pass


class InvitationJson(TypedDict):
    name: str
    invitation_expires_at: datetime
    what_others_learn: Annotated[str, "Show this before the member accepts."]


class NightJson(InvitationJson):
    id: int
    guests: list[str]
    age_limit: Annotated[int | None, "The age of the youngest child among them, which every film suits."]
    watchlists_shared_by: list[str]
    invitation: Annotated[str | None, "The key to pass on. Null once it has expired."]
    invitation_url: Annotated[str | None, "The same as a link to the site."]


class GuestChanceJson(TypedDict):
    username: str
    like_probability: float


class GroupPickJson(TypedDict):
    movie: MovieCardJson
    chances: list[GuestChanceJson]


def _present_invitation(night: MovieNight) -> InvitationJson:
    return {
        "name": night.name,
        "invitation_expires_at": night.invitation_expires_at,
        "what_others_learn": str(nights.WHAT_OTHERS_LEARN),
    }


def _present(request: Request, night: MovieNight) -> NightJson:
    url = absolute_url(request, reverse("join_night", args=[night.invitation]))
    return {
        "id": night.pk,
        "guests": sorted(guest.username for guest in night.guests.all()),
        "age_limit": night.age_limit(),
        "watchlists_shared_by": sorted(guest.username for guest in night.watchlist_sharers.all()),
        "invitation": night.invitation if night.invitation_is_open else None,
        "invitation_url": url if night.invitation_is_open else None,
        **_present_invitation(night),
    }


def _invited_night(invitation: str) -> MovieNight:
    night = nights.invited_night(invitation)
    if night is None:
        raise Http404(_("This invitation is unknown or has expired. Ask for a new one."))
    return night


class GuestView(MemberView):
    def night(self, night_id: int) -> MovieNight:
        return get_object_or_404(self.member.movie_nights, pk=night_id)


class NightsView(MemberView):
    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[NightJson]:
        """List the member's movie nights, newest first."""
        rows = self.member.movie_nights.prefetch_related("guests", "watchlist_sharers")
        return page_of_rows(request, query, rows, partial(_present, request))

    @endpoint(body=NewNightSerializer, status=201)
    def post(self, request: Request, body: dict[str, Any]) -> NightJson:
        """Start a movie night.

        Asking again with the same name before anyone has joined gives the same one.
        """
        return _present(request, nights.start_night(user=self.member, **body))


class JoinNightView(MemberView):
    @endpoint(query=InvitationKeySerializer, errors=(404,))
    def get(self, request: Request, query: dict[str, Any]) -> InvitationJson:
        """Read an invitation without accepting it."""
        return _present_invitation(_invited_night(**query))

    @endpoint(body=InvitationKeySerializer, errors=(404,))
    def post(self, request: Request, body: dict[str, Any]) -> NightJson:
        """Accept an invitation."""
        night = _invited_night(**body)
        nights.join_night(user=self.member, night=night)
        return _present(request, night)


class NightView(GuestView):
    @endpoint()
    def get(self, request: Request, night_id: int) -> NightJson:
        """Read a movie night."""
        return _present(request, self.night(night_id))


class NightInvitationView(GuestView):
    @endpoint()
    def post(self, request: Request, night_id: int) -> NightJson:
        """Make a new invitation, which ends the old one."""
        return _present(request, nights.renew_invitation(night=self.night(night_id)))


class LeaveNightView(GuestView):
    @endpoint()
    def post(self, request: Request, night_id: int) -> None:
        """Leave a movie night, which is a 404 from then on.

        It ends when its last guest leaves.
        """
        nights.leave_night(user=self.member, night=self.night(night_id))


class NightChildView(GuestView, ParentView):
    @endpoint(errors=(400,))
    def put(self, request: Request, night_id: int, child_id: int) -> NightJson:
        """Bring one of the member's children as a guest."""
        night, child = self.night(night_id), self.child(child_id)
        nights.join_night(user=child, night=night)
        return _present(request, night)

    @endpoint()
    def delete(self, request: Request, night_id: int, child_id: int) -> NightJson:
        """Go on without them."""
        night, child = self.night(night_id), self.child(child_id)
        nights.leave_night(user=child, night=night)
        return _present(request, night)


class NightPicksView(GuestView):
    @endpoint(query=NightPicksQuery)
    def get(self, request: Request, query: dict[str, Any], night_id: int) -> Page[GroupPickJson]:
        """Get films that no guest has seen and none is likely to dislike."""
        night = self.night(night_id)
        found = night_picks(night, read_filter(query), limit=query["limit"], cursor=query["cursor"])
        cards = movie_cards(request, (pick.movie for pick in found.picks))
        results: list[GroupPickJson] = [
            {
                "movie": card,
                "chances": [
                    {"username": name, "like_probability": value}
                    for name, value in pick.like_probabilities.items()
                ],
            }
            for pick, card in zip(found.picks, cards, strict=True)
        ]
        return make_page(request, results, found.next_cursor)
