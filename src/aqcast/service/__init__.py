"""`aqcast serve`: a Prefect server, a worker and the schedules, for one home."""
