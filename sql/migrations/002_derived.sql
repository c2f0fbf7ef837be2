-- What follows from the inputs and the settings, and can be computed again from them.

-- Work still to do. A load marks its dates with the input's kind, the checks turn those marks into
-- 'daily' ones, and the daily values clear them, each in the transaction that does the work.
CREATE TABLE stale (
    kind VARCHAR NOT NULL,
    station VARCHAR NOT NULL,
    first_date DATE NOT NULL,
    last_date DATE NOT NULL
);

-- A digest of the settings, neighbours and city that each station's rows below were computed with.
CREATE TABLE derived_with (station VARCHAR NOT NULL, digest VARCHAR NOT NULL);

CREATE TABLE flags (
    kind VARCHAR NOT NULL,
    station VARCHAR NOT NULL,
    run_date DATE,
    date DATE NOT NULL,
    time TIMESTAMPTZ,
    variable VARCHAR NOT NULL,
    value DOUBLE,
    rule VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    known_at TIMESTAMPTZ
);

CREATE TABLE hourly (
    station VARCHAR NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE,
    aqi SMALLINT, level TINYINT, primary_pollutants VARCHAR, standard VARCHAR,
    temperature DOUBLE, humidity DOUBLE, pressure DOUBLE, wind_speed DOUBLE, wind_direction DOUBLE,
    filled VARCHAR
);

CREATE TABLE daily (
    station VARCHAR NOT NULL,
    date DATE NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE,
    aqi SMALLINT, level TINYINT, primary_pollutants VARCHAR, standard VARCHAR,
    iaqi_so2 SMALLINT, iaqi_no2 SMALLINT, iaqi_pm10 SMALLINT,
    iaqi_pm25 SMALLINT, iaqi_o3 SMALLINT, iaqi_co SMALLINT,
    exceeding_pollutants VARCHAR,
    temperature DOUBLE, humidity DOUBLE, pressure DOUBLE, wind_speed DOUBLE, wind_direction DOUBLE
);

CREATE TABLE city_daily (
    city VARCHAR NOT NULL,
    date DATE NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE,
    aqi SMALLINT, level TINYINT, primary_pollutants VARCHAR, standard VARCHAR,
    iaqi_so2 SMALLINT, iaqi_no2 SMALLINT, iaqi_pm10 SMALLINT,
    iaqi_pm25 SMALLINT, iaqi_o3 SMALLINT, iaqi_co SMALLINT,
    exceeding_pollutants VARCHAR,
    stations INTEGER
);
