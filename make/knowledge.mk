.PHONY: test-prolog bench-knowledge

test-prolog: setup ## Compare the Horn engine with SWI-Prolog (Debian: swi-prolog-nox)
	swipl --version
	$(BIN)/pytest -m slow -s tests/knowledge/test_swi_prolog.py

bench-knowledge: setup ## Time private retrieval and inference, and measure what decoys leak
	$(BIN)/python benchmarks/knowledge.py
	$(BIN)/python benchmarks/decoys.py
