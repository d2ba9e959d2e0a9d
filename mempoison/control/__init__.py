"""Models of physical processes, and the detection of changes in them."""
