-- What forecasts are made from, summed up once as the inputs are checked, so that no run reads the hours again.

-- The readings as they stood at each issue date's cutoff: see forecast/snapshots.py.
CREATE TABLE snapshots (
    station VARCHAR NOT NULL,
    issue_date DATE NOT NULL,
    so2_yesterday DOUBLE, no2_yesterday DOUBLE, pm10_yesterday DOUBLE, pm25_yesterday DOUBLE, o3_yesterday DOUBLE,
    co_yesterday DOUBLE, so2_evening DOUBLE, no2_evening DOUBLE, pm10_evening DOUBLE, pm25_evening DOUBLE,
    o3_evening DOUBLE, co_evening DOUBLE, so2_morning DOUBLE, no2_morning DOUBLE, pm10_morning DOUBLE,
    pm25_morning DOUBLE, o3_morning DOUBLE, co_morning DOUBLE, so2_latest DOUBLE, no2_latest DOUBLE, pm10_latest DOUBLE,
    pm25_latest DOUBLE, o3_latest DOUBLE, co_latest DOUBLE, temperature_latest DOUBLE, humidity_latest DOUBLE,
    pressure_latest DOUBLE, wind_speed_latest DOUBLE, wind_east_latest DOUBLE, wind_north_latest DOUBLE,
    so2_last DOUBLE, no2_last DOUBLE, pm10_last DOUBLE, pm25_last DOUBLE, o3_last DOUBLE, co_last DOUBLE
);

-- Each run's values for each day that it reaches: see forecast/run_days.py.
CREATE TABLE run_days (
    station VARCHAR NOT NULL,
    run_date DATE NOT NULL,
    target_date DATE NOT NULL,
    so2 DOUBLE, no2 DOUBLE, pm10 DOUBLE, pm25 DOUBLE, o3 DOUBLE, co DOUBLE, temperature DOUBLE, humidity DOUBLE,
    specific_humidity DOUBLE, pressure DOUBLE, wind_speed DOUBLE, wind_east DOUBLE, wind_north DOUBLE, rain DOUBLE,
    cloud_cover DOUBLE, boundary_layer_height DOUBLE, sunshine DOUBLE, longwave_radiation DOUBLE,
    sensible_heat_flux DOUBLE, so2_night DOUBLE, no2_night DOUBLE, pm10_night DOUBLE, pm25_night DOUBLE,
    o3_night DOUBLE, co_night DOUBLE, wind_speed_night DOUBLE, boundary_layer_height_night DOUBLE, so2_afternoon DOUBLE,
    no2_afternoon DOUBLE, pm10_afternoon DOUBLE, pm25_afternoon DOUBLE, o3_afternoon DOUBLE, co_afternoon DOUBLE,
    temperature_afternoon DOUBLE, humidity_afternoon DOUBLE, wind_speed_afternoon DOUBLE, wind_east_afternoon DOUBLE,
    wind_north_afternoon DOUBLE, rain_afternoon DOUBLE, cloud_cover_afternoon DOUBLE,
    boundary_layer_height_afternoon DOUBLE, so2_evening DOUBLE, no2_evening DOUBLE, pm10_evening DOUBLE,
    pm25_evening DOUBLE, o3_evening DOUBLE, co_evening DOUBLE, wind_speed_evening DOUBLE,
    boundary_layer_height_evening DOUBLE, so2_latest DOUBLE, no2_latest DOUBLE, pm10_latest DOUBLE, pm25_latest DOUBLE,
    o3_latest DOUBLE, co_latest DOUBLE
);

-- Every station is now out of date, so the next checks fill both.
DELETE FROM derived_with;
