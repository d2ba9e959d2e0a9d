.PHONY: test-prolog bench-knowledge

test-prolog: setup ## Compare the Horn engine with SWI-Prolog (Debian: swi-prolog-nox)
	swipl --version
	.venv/bin/pytest -m slow -s tests/knowledge/test_swi_prolog.py

bench-knowledge: setup ## Measure private retrieval: speed, leaks, and worth against hostile servers
	.venv/bin/python benchmarks/knowledge.py
	.venv/bin/python benchmarks/decoys.py
	.venv/bin/python benchmarks/hostile_server.py
