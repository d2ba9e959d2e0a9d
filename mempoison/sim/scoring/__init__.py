"""The measures and the lineage. Nothing else compares anything with the truth."""
