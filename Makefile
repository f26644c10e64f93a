# The first of these that is Python 3.11 or later, unless PYTHON is given.
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
# Only `make run HOST=…` opens the site to a network. Some shells export a HOST of their own.
HOST = 127.0.0.1
PORT ?= 8000
PIP = .venv/bin/python -m pip --disable-pip-version-check
PYTEST = .venv/bin/python -m pytest -q --numprocesses auto --maxprocesses 8 --dist worksteal
# The slow tests start the site hundreds of times, and without bytecode each start would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test test-all lint messages

install: .venv/.installed

run: .venv/.installed
	@exec .venv/bin/python manage.py demo --host $(HOST) --port $(PORT)

test: .venv/.installed-for-test
	$(PYTEST) -m "not slow"

test-all: .venv/.installed-for-test
	$(PYTEST) $(if $(MARKS),-m "$(MARKS)")

lint: .venv/.installed-for-lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# Needs GNU gettext. Run it, translate what it reports in recsite/locale, and run it again.
messages: .venv/.installed
	.venv/bin/python manage.py update_messages

.venv/.created:
	$(if $(PYTHON),,$(error Recsite needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv
	$(PIP) install --quiet "pip>=25.1"
	@touch $@

# On an Intel Mac the newest Numba has no wheel, and pip would try to build it.
.venv/.installed: .venv/.created pyproject.toml requirements.txt
	$(PIP) install --prefer-binary --editable ".[sample]"
	@touch $@

.venv/.installed-for-%: .venv/.installed
	$(PIP) install --prefer-binary --group $*
	@touch $@
