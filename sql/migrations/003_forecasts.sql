CREATE TABLE models (
    model_version VARCHAR NOT NULL,
    train_date DATE NOT NULL,
    trained_at TIMESTAMPTZ NOT NULL,
    recipe VARCHAR NOT NULL,
    cases BIGINT NOT NULL,
    last_load_id INTEGER NOT NULL
);

-- One row each time the daily run issues something new. Its inputs are the loads up to last_load_id.
CREATE TABLE issues (
    issue_id INTEGER NOT NULL,
    issue_date DATE NOT NULL,
    issued_at TIMESTAMPTZ NOT NULL,
    model_version VARCHAR NOT NULL,
    last_load_id INTEGER NOT NULL
);

-- Rows are only ever added: running a date again makes a new issue beside the old one.
CREATE TABLE issued_forecasts (
    station VARCHAR NOT NULL,
    issue_date DATE NOT NULL,
    target_date DATE NOT NULL,
    lead_day SMALLINT NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE,
    aqi SMALLINT, level TINYINT, primary_pollutants VARCHAR, standard VARCHAR,
    aqi_low SMALLINT, aqi_high SMALLINT, p_polluted DOUBLE,
    method VARCHAR, model_version VARCHAR, run_date DATE, degraded BOOLEAN, reason VARCHAR,
    so2_low DOUBLE, so2_high DOUBLE, no2_low DOUBLE, no2_high DOUBLE, pm10_low DOUBLE, pm10_high DOUBLE,
    pm25_low DOUBLE, pm25_high DOUBLE, o3_low DOUBLE, o3_high DOUBLE, co_low DOUBLE, co_high DOUBLE,
    p_level_1 DOUBLE, p_level_2 DOUBLE, p_level_3 DOUBLE, p_level_4 DOUBLE, p_level_5 DOUBLE, p_level_6 DOUBLE,
    p_primary_so2 DOUBLE, p_primary_no2 DOUBLE, p_primary_pm10 DOUBLE, p_primary_pm25 DOUBLE,
    p_primary_o3 DOUBLE, p_primary_co DOUBLE, p_primary_none DOUBLE,
    raw_so2 DOUBLE, raw_no2 DOUBLE, raw_pm10 DOUBLE, raw_pm25 DOUBLE, raw_o3 DOUBLE, raw_co DOUBLE,
    last_so2 DOUBLE, last_no2 DOUBLE, last_pm10 DOUBLE, last_pm25 DOUBLE, last_o3 DOUBLE, last_co DOUBLE,
    issue_id INTEGER NOT NULL
);

CREATE TABLE issued_hourly_forecasts (
    station VARCHAR NOT NULL,
    issue_date DATE NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE,
    issue_id INTEGER NOT NULL
);

-- The largest reasons why a forecast departs from the station's recent level; `effect` is in the pollutant's unit.
CREATE TABLE issued_contributions (
    station VARCHAR NOT NULL,
    issue_date DATE NOT NULL,
    target_date DATE NOT NULL,
    pollutant VARCHAR NOT NULL,
    recent_level DOUBLE NOT NULL,
    factor VARCHAR NOT NULL,
    effect DOUBLE NOT NULL,
    issue_id INTEGER NOT NULL
);

CREATE TABLE issued_city_forecasts AS
SELECT
    station AS city,
    COLUMNS(lambda name: NOT regexp_full_match(name, 'station|method|model_version|run_date|degraded|reason|(raw|last)_.*')),
    0 AS stations
FROM issued_forecasts;

-- `forecaster` is the method that the backfill was asked for; `method` is what made the row.
CREATE TABLE hindcasts AS SELECT * EXCLUDE (issue_id), '' AS forecaster FROM issued_forecasts;
CREATE TABLE city_hindcasts AS SELECT * EXCLUDE (issue_id), '' AS forecaster FROM issued_city_forecasts;

CREATE VIEW latest_issues AS
SELECT * FROM issues QUALIFY issue_id = max(issue_id) OVER (PARTITION BY issue_date);

CREATE VIEW forecasts AS
SELECT issued_forecasts.*, issued_at FROM issued_forecasts JOIN latest_issues USING (issue_id, issue_date);

CREATE VIEW city_forecasts AS
SELECT issued_city_forecasts.*, issued_at FROM issued_city_forecasts JOIN latest_issues USING (issue_id, issue_date);

CREATE VIEW hourly_forecasts AS
FROM issued_hourly_forecasts SEMI JOIN latest_issues USING (issue_id);

CREATE VIEW contributions AS
FROM issued_contributions SEMI JOIN latest_issues USING (issue_id);
