"""Django's sessions in the database, with a quicker read. With no cache, signing out holds at once."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from recsite.core.database.plain_reads import read_instance


class SessionStore(db.SessionStore):  # The class's name salts the signature of stored sessions.
    def _get_session_from_db(self) -> Session | None:
        key = self.session_key or ""
        session = read_instance(Session, "session_key", key) if key.isalnum() else None
        if session and session.expire_date > timezone.now():
            return session
        self._session_key = None
        return None
