.PHONY: picture bench-viewer

picture: setup ## Make the README's picture: the demo without and with its defense
	rm -rf runs/picture
	$(BIN)/mempoison run demo --out runs/picture/a
	$(BIN)/mempoison run demo --out runs/picture/b --set 'defenses=[recommended]'
	$(BIN)/mempoison report runs/picture/a runs/picture/b --figures --out runs/picture
	cp runs/picture/figures/spread.gif docs/images/demo.gif

bench-viewer: setup ## Time the report against the simulation, and scrubbing (needs chromium)
	$(BIN)/python benchmarks/viewer.py
