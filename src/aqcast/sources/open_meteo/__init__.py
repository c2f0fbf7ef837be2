"""Open-Meteo's air-quality and weather forecasts as a model run."""
