# Needs Python 3.11+ and make. Everything is installed inside this folder.
PYTHON ?= python3
UV     := .tools/uv/bin/uv
HERMES := .tools/hermes/bin/hermes
HOSTS  := .tools/hosts/node_modules/openclaw
RUN    := $(UV) run --quiet

.PHONY: demo test test-hosts soak lint format screenshots snapshots docs eval bench

demo: $(UV)
	@$(UV) run --no-dev trimtab --demo

test: lint $(HERMES)
	$(RUN) pytest -q -n auto

# Against the real OpenClaw and Claude Code. Needs Node.js 24.16 or later, and 1 GB of disk.
test-hosts: $(UV) $(HOSTS)
	$(RUN) pytest -q -n auto tests/real_hosts

# The fault tests in full. `make test` runs a seeded sample of them.
soak: $(HERMES)
	SOAK=1 $(RUN) pytest -q -n auto tests/faults

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

format: $(UV)
	$(RUN) ruff format .
	$(RUN) ruff check --fix .

screenshots: $(UV)
	$(RUN) python -m tests.tui.screenshots

snapshots: $(UV)
	UPDATE_SNAPSHOTS=1 $(RUN) pytest -q tests/tui/test_snapshots.py

docs: $(UV)
	$(RUN) python -m tests.reference

eval: $(UV)
	$(RUN) python -m benchmarks.trim_quality
	$(RUN) python -m benchmarks.overlap_quality
	$(RUN) python -m benchmarks.review_quality

bench: $(HERMES)
	$(RUN) python -m benchmarks.speed
	$(RUN) python -m benchmarks.monitor_speed
	$(RUN) python -m benchmarks.growth
	$(RUN) python -m benchmarks.hook_speed
	$(RUN) python -m benchmarks.audit_homes
	$(RUN) python -m benchmarks.curator_speed
	$(RUN) python -m benchmarks.long_use
	$(RUN) python -m benchmarks.idle

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/python -m pip install --quiet "uv>=0.8"

# Hermes pins versions that clash with ours, so it gets an environment of its own.
$(HERMES): | $(UV)
	$(UV) venv --quiet --allow-existing --python ">=3.11,<3.14" .tools/hermes
	$(UV) pip install --quiet --python .tools/hermes "hermes-agent[anthropic]==0.19.0"

$(HOSTS):
	npm install --silent --ignore-scripts --prefix .tools/hosts openclaw@2026.9.6 @anthropic-ai/claude-code@2.1.358
