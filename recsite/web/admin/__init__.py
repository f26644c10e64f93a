"""The admin pages that span apps. Importing a module registers its models."""

from recsite.web.admin import (
    accounts,  # noqa: F401
    lookups,  # noqa: F401
)
