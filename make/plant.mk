.PHONY: bench-plant bench-traces

bench-plant: setup ## Check fusion and CUSUM against their theory, and time them
	$(BIN)/python benchmarks/plant.py

SENSOR_FILES ?= $(wildcard $(SHARED)/data/sensors/*.csv)

bench-traces: setup ## Measure CUSUM on the sensor files in SENSOR_FILES
	$(BIN)/python benchmarks/traces.py $(SENSOR_FILES)
