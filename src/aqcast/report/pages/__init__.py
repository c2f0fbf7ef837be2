"""Self-contained HTML pages with charts, in English or Chinese."""
