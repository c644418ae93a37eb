PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OUT ?= out
# Where copies of the public tables may be found. A study whose table is absent is left out of the site.
DATA ?= ../shared/data

STUDIES := ecommerce ecommerce_null referrals fraud_budget online_shoppers secom credit
table_online_shoppers := $(DATA)/online_shoppers/online_shoppers_intention.csv
table_secom := $(DATA)/secom/uci-secom.csv
table_credit := $(DATA)/taiwan_default/default of credit card clients.xlsx
ABSENT := $(foreach study,$(STUDIES),$(if $(table_$(study)),$(if $(shell test -f "$(table_$(study))" && echo found),,$(study))))
PRESENT := $(filter-out $(ABSENT),$(STUDIES))

.PHONY: report test test-slow test-floor lint studies site error-rates speed generated

# Exit status 3 is fine if it only means that the PDF needs Pango: the message above it says how to get it.
report: $(VENV)/.installed
	rm -f $(OUT)/demo/report.html
	$(BIN)/auditkit demo --out $(OUT)/demo || { test $$? = 3 && test -f $(OUT)/demo/report.html && ! grep -q '"status": "failed"' $(OUT)/demo/results.json; }

test: $(VENV)/.installed
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m "not slow"

test-slow: $(VENV)/.installed
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m slow

# The model and reader tests, and one whole audit, on the lowest versions that requirements.txt allows.
test-floor: .floor/.installed
	.floor/bin/pytest -q -n auto --maxprocesses 4 -m "not slow" tests/models tests/data
	.floor/bin/auditkit demo --effort quick --no-cache --out $(OUT)/floor

.floor/.installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .floor
	sed 's/>=/==/' requirements.txt > .floor/lowest.txt
	.floor/bin/python -m pip install --quiet --constraint .floor/lowest.txt --editable ".[test]"
	touch $@

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

studies: $(addprefix study-,$(PRESENT))

study-%: $(VENV)/.installed
	$(BIN)/auditkit run studies/$* $(if $(table_$*),--data "$(table_$*)") --out $(OUT)/$* $(FLAGS)

site: studies
	rm -rf audits
	$(BIN)/auditkit site $(addprefix $(OUT)/,$(PRESENT)) $(addprefix studies/,$(ABSENT)) --sources --out audits
	quarto render

error-rates: $(VENV)/.installed
	$(BIN)/python -m benchmarks.verdicts --out $(OUT)/verdicts

speed: $(VENV)/.installed
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet --requirement benchmarks/speed/peers.txt
	$(BIN)/python -m benchmarks.speed $(PARTS) $(OPTIONS)

# The files under docs/ that are printed from the code.
generated: $(VENV)/.installed
	$(BIN)/python -m tests.generated

$(VENV)/.installed: pyproject.toml requirements.txt constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[test,lint]"
	touch $@
