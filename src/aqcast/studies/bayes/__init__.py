"""A Bayesian network of the pollutants and the AQI, and its rivals. `study.study_bayes` does it all."""
