import gzip
from pathlib import Path

from django.contrib.staticfiles import finders
from django.templatetags.static import static

NAME = "recsite/base.css"


def test_a_fingerprinted_file_is_compressed_and_kept_for_good(client):
    response = client.get(static(NAME), headers={"Accept-Encoding": "gzip"})

    assert "immutable" in response["Cache-Control"]
    assert gzip.decompress(response.getvalue()) == Path(finders.find(NAME)).read_bytes()


def test_another_versions_fingerprint_is_not_kept(client):
    assert client.head(f"/static/{NAME}?v=0123456789")["Cache-Control"] == "max-age=60, public"
