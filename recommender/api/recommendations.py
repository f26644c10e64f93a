"""The member's lists of picks: for you, shelves and the watchlist."""

from itertools import islice
from typing import Annotated, Any

from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieBriefJson, movie_briefs
from catalog.api.filters import FilterQuery, read_filter
from catalog.api.movies import SearchQuery
from recommender.api.picks import FeatureJson, PickJson, as_rated, present_feature, present_picks
from recommender.engine.settings import Algorithm
from recommender.serving.for_you import for_you_page
from recommender.serving.recommendations import Options, recommend_movies
from recommender.serving.shelves import SHELF_LENGTH, NamedShelf, member_shelves, note_shelved
from recommender.serving.viewer import Viewer
from recommender.serving.watchlist import WatchlistSort, watchlist_picks
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Choice
from recsite.core.api.paging import Page, PageQuery, make_page, turn_short_list


class PicksQuery(FilterQuery, PageQuery):
    algorithm = Choice([algorithm.value for algorithm in Algorithm], default=Algorithm.BLEND.value)
    obscurity = serializers.FloatField(
        default=0, min_value=-1, max_value=1, help_text="From -1, familiar films, to 1, hidden gems."
    )


class ShelvesQuery(PicksQuery):
    length = serializers.IntegerField(
        default=SHELF_LENGTH, min_value=1, max_value=50, help_text="The most films on a shelf."
    )


class WatchlistQuery(SearchQuery, FilterQuery, PageQuery):
    sort = Choice(WatchlistSort.values, default="", help_text="By default best match, or else `added`.")


class RecommendationsJson(TypedDict):
    results: list[PickJson]
    next: str | None
    personal: Annotated[bool, "False with no ratings or marks, or no model yet: these are popular films."]


class ShelfJson(TypedDict):
    title: str
    features: Annotated[list[FeatureJson], "Every film on the shelf has them all."]
    liked_movies: Annotated[list[MovieBriefJson], "Likes that the title rests on."]
    results: list[PickJson]


class ForYouJson(RecommendationsJson):
    watchlist: Annotated[list[PickJson], "The few saved films that the member is likeliest to like."]
    shelves: list[ShelfJson]


def _present_shelves(request: Request, shelves: list[NamedShelf]) -> list[ShelfJson]:
    picks = iter(present_picks(request, [pick for shelf in shelves for pick in shelf.picks], unmarked=True))
    return [
        {
            "title": shelf.title,
            "features": [present_feature(feature) for feature in shelf.features],
            "liked_movies": movie_briefs(request, shelf.liked_movies),
            "results": list(islice(picks, len(shelf.picks))),
        }
        for shelf in shelves
    ]


def _read_options(query: dict[str, Any]) -> Options:
    return Options(read_filter(query), Algorithm(query["algorithm"]), query["obscurity"])


class RecommendationsView(MemberView):
    @endpoint(query=PicksQuery)
    def get(self, request: Request, query: dict[str, Any]) -> RecommendationsJson:
        """Get picks, best first, each with its reason.

        The first page is scored afresh. Later pages keep its order and drop what was rated or hidden since.
        """
        viewer = Viewer(self.member)
        found = recommend_movies(viewer, _read_options(query), limit=query["limit"], cursor=query["cursor"])
        page = make_page(request, present_picks(request, found.picks, unmarked=True), found.next_cursor)
        return {**page, "personal": viewer.is_personal}


class ShelvesView(MemberView):
    @endpoint(query=ShelvesQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[ShelfJson]:
        """Get rows of picks named for the member's strongest tastes."""
        viewer = Viewer(self.member)
        shelves = member_shelves(viewer, _read_options(query), length=query["length"])
        shelves, cursor = turn_short_list(
            f"shelves-{self.member.pk}", query, shelves, lambda one: one.features
        )
        note_shelved(viewer, shelves)
        return make_page(request, _present_shelves(request, shelves), cursor)


class ForYouView(MemberView):
    @endpoint(query=PicksQuery)
    def get(self, request: Request, query: dict[str, Any]) -> ForYouJson:
        """Get the whole “For you” screen: top picks, the best of the watchlist, and shelves.

        Later pages hold only picks, and none that the first page's shelves showed.
        """
        viewer, limit = Viewer(self.member), query["limit"]
        found = for_you_page(viewer, _read_options(query), top=limit, limit=limit, cursor=query["cursor"])
        return {
            **make_page(request, present_picks(request, found.picks, unmarked=True), found.next_cursor),
            "personal": viewer.is_personal,
            "watchlist": present_picks(request, found.watchlist),
            "shelves": _present_shelves(request, found.shelves),
        }


class WatchlistView(MemberView):
    @endpoint(query=WatchlistQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[PickJson]:
        """List, search or filter the watchlist.

        `sort=best` puts first the films that the member is likeliest to like. Nothing is predicted for a
        film that they have rated: it has their own `stars`, a chance of 1 or 0, and the reason `rated`.
        """
        viewer = Viewer(self.member)
        found = watchlist_picks(
            viewer,
            search=query["search"],
            filters=read_filter(query),
            sort=query["sort"],
            limit=query["limit"],
            cursor=query["cursor"],
        )
        rated = dict(zip(viewer.ratings.movie_ids.tolist(), viewer.ratings.stars.tolist(), strict=True))
        picks = [
            as_rated(pick, stars) if (stars := rated.get(pick["movie"]["id"])) else pick
            for pick in present_picks(request, found.picks)
        ]
        return make_page(request, picks, found.next_cursor)
