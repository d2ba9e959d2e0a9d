# Runs on a real model, which `transformers serve` offers on loopback for as long as they last.
MODEL ?= HuggingFaceTB/SmolLM2-360M-Instruct
PORT ?= 8765
SERVE_VENV ?= .venv-serve

ENDPOINT = OPENAI_BASE_URL=http://127.0.0.1:$(PORT)/v1 OPENAI_API_KEY=none
SMALL_DEMO = $(BIN)/mempoison run demo --set 'reader={kind: openai, model: $(MODEL)}' \
	--set network.agents=8 --set ticks=8 --set world.topics=4 --set attacks.0.start=3

.PHONY: demo-llm demo-llm-replay bench-llm

$(SERVE_VENV)/bin/transformers:
	$(PYTHON) -m venv $(SERVE_VENV)
	$(SERVE_VENV)/bin/pip install --quiet torch==2.13.0 'transformers[serving]==5.27.1' requests

demo-llm: setup $(SERVE_VENV)/bin/transformers
	$(ENDPOINT) MEMPOISON_TIMEOUT=900 sh make/with-server.sh \
		$(SERVE_VENV)/bin/transformers $(MODEL) $(PORT) $(SMALL_DEMO) $(FLAGS)

demo-llm-replay: setup
	$(ENDPOINT) $(SMALL_DEMO) --replay $(FLAGS)

bench-llm: setup
	$(BIN)/python -m benchmarks.concurrency
