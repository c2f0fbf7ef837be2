-- A pruned model has lost its file. Its row stays, so that every forecast can be traced.
ALTER TABLE models ADD COLUMN pruned BOOLEAN;
UPDATE models SET pruned = false;

-- The latest judgement for each train date. A rejected candidate has no model_version.
CREATE TABLE verdicts (
    train_date DATE NOT NULL,
    outcome VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    model_version VARCHAR
);

-- Each row compares the candidate with one rival, on the held-out cases that both forecast.
CREATE TABLE verdict_figures (
    train_date DATE NOT NULL,
    rival VARCHAR NOT NULL,
    pollutant VARCHAR NOT NULL,
    cases BIGINT NOT NULL,
    mae DOUBLE NOT NULL,
    rival_mae DOUBLE NOT NULL,
    ratio DOUBLE NOT NULL
);

-- Rows are only ever added. The last one's model_version is the pinned model; an unpin has none.
CREATE TABLE model_decisions (
    decision_id INTEGER NOT NULL,
    action VARCHAR NOT NULL,
    model_version VARCHAR,
    reason VARCHAR NOT NULL,
    decided_by VARCHAR NOT NULL,
    decided_at TIMESTAMPTZ NOT NULL
);
