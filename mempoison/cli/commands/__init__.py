"""One module for each command, with a `register(app)` function."""
