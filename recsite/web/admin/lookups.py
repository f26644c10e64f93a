"""Letting the admin's searches ignore the case of every letter. SQLite's LIKE knows only A to Z."""

import re
from typing import Any

from django.db.models import Field, lookups


class _AnyLetter(lookups.Lookup):
    pattern: str

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        if isinstance(self.rhs, str) and not self.rhs.isascii():
            regex = lookups.IRegex(self.lhs, self.pattern.format(re.escape(self.rhs)))
            return regex.as_sql(compiler, connection)
        return self.as_sql(compiler, connection)


@Field.register_lookup
class IContains(_AnyLetter, lookups.IContains):
    pattern = "{}"


@Field.register_lookup
class IExact(_AnyLetter, lookups.IExact):
    pattern = r"\A{}\Z"
