import pytest

from recsite.accounts.models import User
from tests.factories import make_user
from tests.recsite.web.api.world import furnish


@pytest.fixture
def world(fan, trained, settings):
    """The fan with one of everything, and allowed everything."""
    settings.MAIL_IS_SET_UP = True
    settings.MEMBER_REQUESTS_A_MINUTE = settings.VISITOR_REQUESTS_A_MINUTE = 10**6
    make_user(is_staff=True, is_superuser=True)  # The last admin could not delete their account.
    User.objects.filter(pk=fan.pk).update(is_staff=True, is_superuser=True)
    return furnish(fan, trained.action[0], [])
