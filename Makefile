BIN := .venv/bin
# The tiers share their builds, which are keyed by content, and so does the next run.
PYTEST := PQRIG_TEST_CACHE=.venv/test-cache $(BIN)/pytest -n auto --dist worksteal
C_SOURCES = $(shell find runner schemes tests -name '*.[ch]')

.PHONY: demo up down setup setup-tests test-unit test test-ci test-all lint format

demo: setup
	@ci/demo.sh

up:
	@ci/docker/up.sh $(SERVICES)

down:
	@ci/docker/compose.sh down

setup:
	@ci/setup.sh

setup-tests:
	@ci/setup.sh --tests

test-unit:
	@ci/setup.sh --unit-tests
	$(PYTEST) -m unit

test: setup-tests
	$(PYTEST) -m 'not (ci or slow)'

test-ci: setup-tests
	$(PYTEST) -m 'ci and not slow'

test-all: setup-tests
	$(PYTEST)

lint: setup-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/basedpyright
	$(BIN)/lint-imports --no-cache --no-logo
	@echo clang-format; $(BIN)/clang-format --dry-run --Werror $(C_SOURCES)

format: setup-tests
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(C_SOURCES)
