from catalog.models import Movie
from recsite.accounts.devices.tokens import create_token
from recsite.accounts.models import DeviceToken, User
from recsite.core.database.plain_reads import Prepared, read_instance
from tests.factories import make_movie, rate


def described(instances):
    return sorted(repr(vars(one) | {"_state": (one._state.db, one._state.adding)}) for one in instances)


def test_a_plain_read_gives_what_the_orm_does(member):
    heat = make_movie("Heat", 1995, genres=["Crime", "Drama"], runtime=170, labelled_fields=["cast"])
    bare = make_movie("Untitled", None)
    rate(member, {heat: 4})

    assert described(Prepared(Movie.objects.all()).among([heat.pk, bare.pk, bare.pk + 1])) == described(
        Movie.objects.all()
    )


def test_a_related_row_comes_in_the_same_query(member, django_assert_num_queries):
    digest = create_token(user=member)[0].digest
    expected = described([DeviceToken.objects.get(), User.objects.get(pk=member.pk)])

    with django_assert_num_queries(1):
        token = read_instance(DeviceToken, "digest", digest, related="user")
        assert described([token, token.user]) == expected
    assert read_instance(DeviceToken, "digest", "' OR ''='", related="user") is None
