"""The simulation: scenarios, worlds, networks, the Mesa model, scoring and run folders."""
