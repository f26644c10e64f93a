from recommender.models.members import *  # noqa: F403
from recommender.models.nights import *  # noqa: F403
from recommender.models.training import *  # noqa: F403
