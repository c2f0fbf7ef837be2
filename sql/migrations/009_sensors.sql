-- A station with a reference, other than itself, is a low-cost sensor.
ALTER TABLE stations ADD COLUMN reference VARCHAR;

-- The pollutants whose values are calibrated ones, joined by +.
ALTER TABLE hourly ADD COLUMN calibrated VARCHAR;
ALTER TABLE daily ADD COLUMN calibrated VARCHAR;

-- A sensor's readings as received. Its rows in `readings` are made from these.
CREATE TABLE sensor_readings (
    station VARCHAR NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    channel VARCHAR NOT NULL,
    value DOUBLE NOT NULL
);

-- Each candidate's estimate from the night before, and the `value` of the `method` that was chosen.
CREATE TABLE calibrated_hours (
    station VARCHAR NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    pollutant VARCHAR NOT NULL,
    uncalibrated DOUBLE, line DOUBLE, stepwise DOUBLE, lightgbm DOUBLE,
    method VARCHAR NOT NULL,
    value DOUBLE
);

-- The reference that each sensor's rows above were made with.
CREATE TABLE calibrated_against (station VARCHAR NOT NULL, reference VARCHAR NOT NULL);

-- The latest `aqcast calibrate` of each sensor. `fit` is none, once or nightly.
CREATE TABLE calibration (
    station VARCHAR NOT NULL,
    reference VARCHAR NOT NULL,
    scored_from DATE NOT NULL,
    pollutant VARCHAR NOT NULL,
    fit VARCHAR NOT NULL,
    method VARCHAR NOT NULL,
    hours INTEGER NOT NULL,
    mae DOUBLE, r2 DOUBLE, slope DOUBLE, intercept DOUBLE, rmse DOUBLE,
    meets_r2 BOOLEAN, meets_slope BOOLEAN, meets_intercept BOOLEAN, meets_rmse BOOLEAN,
    mean DOUBLE, reference_mean DOUBLE, cv DOUBLE, reference_cv DOUBLE, correlation DOUBLE
);
