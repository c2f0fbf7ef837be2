-- A digest of the inputs, settings and code that an issue date's hindcasts were made with.
-- An empty station stands for every station and city.
CREATE TABLE hindcast_digests (
    forecaster VARCHAR NOT NULL,
    station VARCHAR,
    issue_date DATE NOT NULL,
    digest VARCHAR NOT NULL
);

-- Rows are only ever added. `decision` is accept, reject or undo; `time` is empty for a daily reading.
CREATE TABLE override_log (
    override_id INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    station VARCHAR NOT NULL,
    date DATE NOT NULL,
    time TIMESTAMPTZ,
    variable VARCHAR NOT NULL,
    value DOUBLE NOT NULL,
    decision VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    decided_by VARCHAR NOT NULL,
    decided_at TIMESTAMPTZ NOT NULL
);

-- A decision is in force while it is the latest on its value, and that value has not been revised.
CREATE VIEW overrides AS
WITH decided AS (
    FROM readings SEMI JOIN override_log USING (station, time)
    UNION ALL BY NAME
    FROM daily_readings SEMI JOIN override_log USING (station, date)
), held AS (
    UNPIVOT decided ON COLUMNS(* EXCLUDE (station, date, time)) INTO NAME variable VALUE value
)
SELECT
    log.* REPLACE (coalesce(log.time::DATE, log.date) AS date),
    log.decision <> 'undo'
        AND log.value IS NOT DISTINCT FROM held.value
        AND log.override_id = max(log.override_id) OVER (
            PARTITION BY log.kind, log.station, log.variable, coalesce(log.time, log.date)
        ) AS in_force
FROM override_log AS log
LEFT JOIN held
    ON log.station = held.station
    AND log.variable = held.variable
    AND (log.time IS NULL) = (held.time IS NULL)
    AND coalesce(log.time, log.date) = coalesce(held.time, held.date);
