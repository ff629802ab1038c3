BIN := .venv/bin
C_SOURCES = $(shell find runner schemes tests -name '*.[ch]')

.PHONY: demo up down setup setup-tests test test-all lint format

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

test: setup-tests
	$(BIN)/pytest -n auto --dist worksteal -m 'not slow'

test-all: setup-tests
	$(BIN)/pytest -n auto --dist worksteal

lint: setup-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/basedpyright
	@echo clang-format; $(BIN)/clang-format --dry-run --Werror $(C_SOURCES)

format: setup-tests
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(C_SOURCES)
