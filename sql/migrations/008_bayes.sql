-- In the first three tables, `station` joins the names of the stations that were studied together with `+`.
CREATE TABLE bayes_scores (
    station VARCHAR NOT NULL,
    test VARCHAR NOT NULL, period VARCHAR NOT NULL, method VARCHAR NOT NULL,
    first_date DATE NOT NULL, last_date DATE NOT NULL,
    days INTEGER, accuracy DOUBLE, spread DOUBLE
);

CREATE TABLE bayes_nodes (
    station VARCHAR NOT NULL,
    period VARCHAR NOT NULL, node VARCHAR NOT NULL,
    first_date DATE NOT NULL, last_date DATE NOT NULL,
    bits DOUBLE, kept BOOLEAN, parents VARCHAR
);

CREATE TABLE bayes_diagnosis (
    station VARCHAR NOT NULL,
    period VARCHAR NOT NULL, level TINYINT NOT NULL, pollutant VARCHAR NOT NULL,
    first_date DATE NOT NULL, last_date DATE NOT NULL,
    days INTEGER, probability DOUBLE, counted DOUBLE
);

CREATE TABLE bayes_forecasts (
    station VARCHAR NOT NULL,
    target_date DATE NOT NULL,
    level TINYINT, observed TINYINT, persistence TINYINT, commonest TINYINT,
    p_level_1 DOUBLE, p_level_2 DOUBLE, p_level_3 DOUBLE, p_level_4 DOUBLE,
    predictors VARCHAR
);
