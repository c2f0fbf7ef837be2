"""Model runs in NetCDF, sampled at the stations. Needs the `netcdf` extra."""
