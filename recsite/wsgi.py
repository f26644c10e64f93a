import os
import threading

from django.core.wsgi import get_wsgi_application
from django.utils.translation import trans_real

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
# A page asks for its language hundreds of times. Django's store for it also serves async views, of which
# there are none here, and is several times as slow for that.
trans_real._active = threading.local()  # type: ignore[attr-defined]
application = get_wsgi_application()
