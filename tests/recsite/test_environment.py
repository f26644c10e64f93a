import os
import shutil
import sqlite3
import subprocess
import sys
import urllib.request

import pytest
from django.contrib import admin
from environs import EnvError

from recsite import environment
from tests.processes import Process, Site, free_port


def test_an_old_sqlite_is_named(monkeypatch):
    environment.check_sqlite()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))

    with pytest.raises(EnvError, match=r"SQLite 3\.35 or later"):
        environment.check_sqlite()


@pytest.mark.parametrize("system", [{}, {"https": "http://proxy.invalid:3128"}])
def test_on_macos_the_systems_proxies_are_read_once_into_the_environment(monkeypatch, system):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(urllib.request, "getproxies", lambda: system)

    environment.read_system_proxies()

    # With any of these, Python does not ask the system again.
    assert urllib.request.getproxies_environment() == system | {"no": os.environ["no_proxy"]}


def test_a_change_to_any_source_gives_the_kernels_a_new_folder(tmp_path):
    (tmp_path / "called.py").write_text("LIMIT = 1")
    first, again = (environment.kernel_folder(tmp_path, tmp_path) for _ in range(2))
    (tmp_path / "called.py").write_text("LIMIT = 2")

    assert first == again != environment.kernel_folder(tmp_path, tmp_path)


@pytest.mark.slow
def test_kernels_are_cached_in_the_data_folder(tmp_path):
    site = Site(tmp_path, DATABASE_URL="")
    del site.environment["NUMBA_CACHE_DIR"]
    site.python("import recommender.engine.nearest_kernel")

    assert list(site.data.glob("compiled/*/engine_*"))


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("redis-server") and shutil.which("openssl")), reason="Needs both.")
def test_a_broker_over_tls_needs_a_trusted_certificate_in_its_own_name(tmp_path):
    key, certificate, port = tmp_path / "key", tmp_path / "certificate", free_port()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    command = ["redis-server", "--bind", "127.0.0.1", "--port", 0, "--tls-port", port, "--dir", tmp_path]
    command += ["--tls-key-file", key, "--tls-cert-file", certificate, "--tls-auth-clients", "no"]

    def refusal(url):
        connect = "from recsite.celery import app; app.connection().ensure_connection(max_retries=0)"
        site = Site(tmp_path, DATABASE_URL="", REDIS_URL=url)
        return site.run("shell", "--no-imports", "--command", connect, check=False).stderr

    with Process(command, tmp_path / "redis.log") as redis:
        redis.wait_until(lambda: "Ready to accept" in redis.output)
        assert "certificate verify failed" in refusal(f"rediss://localhost:{port}/0")
        assert "mismatch" in refusal(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}")
        assert refusal(f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}") == ""


def test_the_admin_pages_pass_djangos_checks():
    """`check` may come to them before the URLs, which is where they are loaded."""
    admin.autodiscover()

    assert admin.site._registry
    assert admin.site.check(None) == []
