-- Inputs as received, converted only to our units. No table has a primary key: an index makes a
-- large load many times slower, so the one writer keeps the keys unique.

CREATE TABLE loads (
    load_id INTEGER NOT NULL,
    path VARCHAR NOT NULL,
    sha256 VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    rows_read BIGINT NOT NULL,
    loaded_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE stations (
    station VARCHAR NOT NULL,
    name VARCHAR,
    city VARCHAR,
    latitude DOUBLE,
    longitude DOUBLE,
    x_km DOUBLE,
    y_km DOUBLE
);

CREATE TABLE readings (
    station VARCHAR NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE,
    temperature DOUBLE, humidity DOUBLE, pressure DOUBLE, wind_speed DOUBLE, wind_direction DOUBLE
);

CREATE TABLE daily_readings (
    station VARCHAR NOT NULL,
    date DATE NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE
);

CREATE TABLE runs (
    station VARCHAR NOT NULL,
    run_date DATE NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE,
    temperature DOUBLE, humidity DOUBLE, pressure DOUBLE, wind_speed DOUBLE, wind_direction DOUBLE,
    surface_temperature DOUBLE, specific_humidity DOUBLE, rain DOUBLE, cloud_cover DOUBLE,
    boundary_layer_height DOUBLE, sensible_heat_flux DOUBLE, latent_heat_flux DOUBLE,
    longwave_radiation DOUBLE, shortwave_radiation DOUBLE, solar_radiation DOUBLE
);

-- Each value that a later one replaced. The keys that `kind` lacks are empty.
CREATE TABLE revisions (
    kind VARCHAR NOT NULL,
    station VARCHAR NOT NULL,
    run_date DATE,
    date DATE,
    time TIMESTAMPTZ,
    variable VARCHAR NOT NULL,
    old_value VARCHAR NOT NULL,
    new_value VARCHAR NOT NULL,
    load_id INTEGER NOT NULL
);

-- The first and last date that each station has in each of the tables above (the run_date for runs).
CREATE TABLE coverage (
    kind VARCHAR NOT NULL,
    station VARCHAR NOT NULL,
    first_date DATE NOT NULL,
    last_date DATE NOT NULL
);
