"""Air-quality forecasts, corrected from the stations' own readings. The Python API is `aqcast.air`."""

import os

# Huge pages spare polars a third of its time on large frames. It reads this once, when it is first imported.
os.environ.setdefault("POLARS_THP", "1")
