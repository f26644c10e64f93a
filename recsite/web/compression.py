"""Compressing answers with ISA-L, which takes a tenth of zlib's time for a tenth more bytes."""

import secrets
from gzip import FNAME

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware, re_accepts_gzip
from django.utils.cache import patch_vary_headers
from isal import igzip

SHORTEST = 200  # Bytes that are worth compressing


class CompressionMiddleware(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not isinstance(response, HttpResponse):
            return super().process_response(request, response)
        if len(content := response.content) < SHORTEST or response.has_header("Content-Encoding"):
            return response
        patch_vary_headers(response, ["Accept-Encoding"])
        if not re_accepts_gzip.search(request.META.get("HTTP_ACCEPT_ENCODING", "")):
            return response
        if len(packed := self._compress(content)) >= len(content):
            return response
        response.content = packed
        response["Content-Encoding"], response["Content-Length"] = "gzip", len(packed)
        if (etag := response.get("ETag") or "").startswith('"'):
            response["ETag"] = f"W/{etag}"
        return response

    def _compress(self, content: bytes) -> bytes:
        """As in Django's, a file name of random length blunts the BREACH attack."""
        packed, name = igzip.compress(content, 2, mtime=0), b"a" * secrets.randbelow(self.max_random_bytes)
        return b"".join([packed[:3], bytes([FNAME]), packed[4:10], name, b"\0", packed[10:]])
