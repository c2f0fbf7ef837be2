CREATE TABLE IF NOT EXISTS migrations (number INTEGER NOT NULL, name VARCHAR NOT NULL);
SELECT coalesce(max(number), 0) FROM migrations;
