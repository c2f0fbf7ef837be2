-- Each station's latest weather study. `first_date` and `last_date` bound the hours that it used.

CREATE TABLE weather_types (
    station VARCHAR NOT NULL, first_date DATE NOT NULL, last_date DATE NOT NULL,
    type INTEGER NOT NULL, description VARCHAR NOT NULL, traits VARCHAR NOT NULL,
    hours INTEGER NOT NULL, share DOUBLE NOT NULL,
    temperature DOUBLE, humidity DOUBLE, pressure DOUBLE, wind_speed DOUBLE, wind_direction DOUBLE,
    from_east DOUBLE, from_north DOUBLE,
    aqi_mean DOUBLE, aqi_p10 DOUBLE, aqi_p25 DOUBLE, aqi_p50 DOUBLE, aqi_p75 DOUBLE, aqi_p90 DOUBLE,
    polluted_share DOUBLE, primary_pollutants VARCHAR,
    last_hour TIMESTAMPTZ NOT NULL
);

CREATE TABLE weather_classes (
    station VARCHAR NOT NULL, first_date DATE NOT NULL, last_date DATE NOT NULL,
    variable VARCHAR NOT NULL, class INTEGER NOT NULL, centre DOUBLE, hours INTEGER NOT NULL, aqi_mean DOUBLE
);

-- `variable` is 'all' for the types.
CREATE TABLE weather_trials (
    station VARCHAR NOT NULL, first_date DATE NOT NULL, last_date DATE NOT NULL,
    variable VARCHAR NOT NULL, k INTEGER NOT NULL, sse DOUBLE NOT NULL, davies_bouldin DOUBLE, chosen BOOLEAN NOT NULL
);

-- A run's value times `run_slope`, plus `run_offset`, compares with a measured one. Both are empty without runs.
CREATE TABLE weather_scales (
    station VARCHAR NOT NULL, first_date DATE NOT NULL, last_date DATE NOT NULL,
    variable VARCHAR NOT NULL, mean DOUBLE NOT NULL, scale DOUBLE NOT NULL, run_slope DOUBLE, run_offset DOUBLE
);

-- `source` is 'measured' or 'modelled'. `against` is a measured pollutant, or other weather of the same source.
CREATE TABLE drivers (
    station VARCHAR NOT NULL, first_date DATE NOT NULL, last_date DATE NOT NULL,
    source VARCHAR NOT NULL, variable VARCHAR NOT NULL, against VARCHAR NOT NULL, hours INTEGER NOT NULL,
    pearson DOUBLE, pearson_effective_hours DOUBLE, pearson_p DOUBLE,
    partial DOUBLE, partial_effective_hours DOUBLE, partial_t DOUBLE, partial_p DOUBLE,
    grey_grade DOUBLE, grey_rank INTEGER, distance_correlation DOUBLE
);
