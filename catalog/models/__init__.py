from catalog.models.changes import *  # noqa: F403
from catalog.models.datasets import *  # noqa: F403
from catalog.models.imports import *  # noqa: F403
from catalog.models.merges import *  # noqa: F403
from catalog.models.movies import *  # noqa: F403
from catalog.models.online import *  # noqa: F403
from catalog.models.people import *  # noqa: F403
from catalog.models.ratings import *  # noqa: F403
