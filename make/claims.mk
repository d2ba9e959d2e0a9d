.PHONY: bench-claims graphs

PASSAGES ?= $(wildcard $(addprefix $(SHARED)/data/qa/,ramdocs-conflicts.jsonl poisonedrag-nq.json))
EXPORT_VENV ?= runs/export-venv

bench-claims: setup ## Measure the claim readers: make bench-claims PASSAGES="a.jsonl"
	$(BIN)/python -m benchmarks.claims $(PASSAGES) $(FLAGS)

graphs: ## Export the ONNX graphs that the optional encoder models run on
	$(PYTHON) -m venv $(EXPORT_VENV)
	$(EXPORT_VENV)/bin/pip install --quiet torch==2.14.1 transformers==5.27.1 onnxscript==0.7.2
	$(EXPORT_VENV)/bin/python make/export_graphs.py mempoison/agents/encoders/graphs
