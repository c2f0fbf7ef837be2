"""The daily bulletin: one module for each of its parts, and `assembly` to put them on pages."""
