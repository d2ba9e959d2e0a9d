.PHONY: bench-stores

bench-stores: setup ## The figures in docs/stores.md: make bench-stores PARTS="time parity"
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.stores $(PARTS)
