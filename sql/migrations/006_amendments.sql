-- Rows are only ever added. `place` is station or city, and `action` is amend or undo. An amendment holds all six
-- concentrations as the forecaster left them, so a later issue cannot move its AQI. `issue_id` is the issue they saw.
CREATE TABLE amendment_log (
    amendment_id INTEGER NOT NULL,
    place VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    issue_date DATE NOT NULL,
    target_date DATE NOT NULL,
    action VARCHAR NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE,
    aqi SMALLINT, level TINYINT, primary_pollutants VARCHAR, standard VARCHAR,
    machine_aqi SMALLINT,
    issue_id INTEGER NOT NULL,
    amended_by VARCHAR NOT NULL,
    amended_reason VARCHAR NOT NULL,
    amended_at TIMESTAMPTZ NOT NULL
);

CREATE VIEW amendments AS
SELECT
    *,
    action = 'amend'
        AND amendment_id = max(amendment_id) OVER (PARTITION BY place, name, issue_date, target_date) AS in_force
FROM amendment_log;

-- The rows of the latest issues that amendments stand in for.
CREATE VIEW machine_forecasts AS
FROM forecasts
SEMI JOIN (SELECT name AS station, issue_date, target_date FROM amendments WHERE in_force AND place = 'station')
    USING (station, issue_date, target_date);

CREATE VIEW city_machine_forecasts AS
FROM city_forecasts
SEMI JOIN (
    SELECT name AS city, issue_date, target_date FROM amendments WHERE in_force AND place = 'city'
    UNION ALL
    SELECT city, issue_date, target_date FROM machine_forecasts JOIN stations USING (station)
) USING (city, issue_date, target_date);
