"""The DuckDB database and the model files. Only this package reads `sql/`."""
