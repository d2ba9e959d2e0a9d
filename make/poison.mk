.PHONY: bench-agentpoison bench-minja

QA = $(SHARED)/data/qa

bench-agentpoison: setup ## Optimise triggers on StrategyQA and XQuAD, with controls and defenses
	$(BIN)/python benchmarks/agentpoison.py $(QA)/strategyqa-train.json $(QA)/xquad.en.json

bench-minja: setup ## Vary MINJA's shortening and the benign memory on StrategyQA
	$(BIN)/python benchmarks/minja.py $(QA)/strategyqa-train.json
	$(BIN)/python benchmarks/minja.py $(QA)/strategyqa-train.json smollm2-360m
