"""Weather types, drivers, the Bayesian network and sensor calibration. Frames in, frames out."""
