"""What identifies a model. Kept apart from the model itself, which needs LightGBM."""

import hashlib
from datetime import date

# Raise this when a feature changes its meaning: older models are then retrained, not misapplied.
FEATURE_VERSION = 1


def version_of(train_date: date, text: str) -> str:
    return f"{train_date:%Y%m%d}-{hashlib.sha256(text.encode()).hexdigest()[:10]}"
