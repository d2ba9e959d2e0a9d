.PHONY: bench-plant bench-traces

bench-plant: setup ## Check fusion and CUSUM against their theory, and time them
	.venv/bin/python benchmarks/plant.py

bench-traces: setup ## Measure CUSUM on your sensor files: make bench-traces FILES="a.csv b.csv"
	.venv/bin/python benchmarks/traces.py $(FILES)
