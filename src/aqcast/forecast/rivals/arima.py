"""ARIMA for each station and pollutant, on the logarithm of daily values less their weekly and yearly cycles."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from scipy.signal import lfilter
from statsmodels.tsa.arima.estimators.hannan_rissanen import hannan_rissanen
from statsmodels.tsa.stattools import adfuller

from aqcast.air.variables import LOG_OFFSET, POLLUTANTS
from aqcast.forecast.rivals.interface import FEWEST_TRAINING_DAYS, Evidence, Forecaster

_ORDERS = ((1, 0), (2, 0), (1, 1), (2, 1))
_ADF_LAGS, _ADF_SIGNIFICANCE, _MOST_DIFFERENCES = 7, 0.05, 2
_YEAR = 365.25


@dataclass(frozen=True)
class _Arima:
    """`ar` and `ma` are lag polynomials, with the differencing multiplied into `ar`."""

    cycles: np.ndarray
    differences: int
    ar: np.ndarray
    ma: np.ndarray

    def predict(self, days: np.ndarray, logs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        series = _every_day(days, logs - self._usual(days))
        # A differenced series has no mean to start from, so it starts from its first value.
        start = series[0] if self.differences else 0
        shocks = np.pad(lfilter(self.ar, self.ma, series - start), (0, targets.max() - days[-1]))
        return start + lfilter(self.ma, self.ar, shocks)[targets - days[0]] + self._usual(targets)

    def _usual(self, days: np.ndarray) -> np.ndarray:
        return _calendar(days)[:, : len(self.cycles)] @ self.cycles


def train(evidence: Evidence) -> Forecaster:
    past = evidence.observed_days()

    @cache
    def model(station: str, pollutant: str) -> _Arima | None:
        return _fit(*_logs(past.filter(station=station), pollutant))

    def forecast(known: Evidence, cases: pl.DataFrame) -> pl.DataFrame:
        observed, values = known.observed_days(), np.full((len(cases), len(POLLUTANTS)), np.nan)
        for (station,), rows in cases.select("station", "target_date").with_row_index().group_by("station"):
            own, targets = observed.filter(station=station), rows["target_date"].to_physical().to_numpy()
            for column, name in enumerate(POLLUTANTS):
                if fitted := model(station, name):
                    logs = fitted.predict(*_logs(own, name), targets)
                    values[rows["index"].to_numpy(), column] = np.exp(logs) - LOG_OFFSET[name]
        return pl.DataFrame(values, schema=POLLUTANTS, orient="row")

    return forecast


def _logs(observed: pl.DataFrame, pollutant: str) -> tuple[np.ndarray, np.ndarray]:
    days, values = observed["target_date"].to_physical().to_numpy(), observed[pollutant].to_numpy()
    is_known = ~np.isnan(values)
    return days[is_known], np.log(values[is_known] + LOG_OFFSET[pollutant])


def _fit(days: np.ndarray, logs: np.ndarray) -> _Arima | None:
    if len(days) < FEWEST_TRAINING_DAYS:
        return None
    # Less than a year cannot tell a yearly cycle from a trend.
    calendar = _calendar(days)[:, : None if len(days) >= _YEAR else 7]
    cycles = np.linalg.lstsq(calendar, logs)[0]
    series, differences = _every_day(days, logs - calendar @ cycles), 0
    if series.std() < 1e-9:
        return _Arima(cycles, 0, np.ones(1), np.ones(1))
    while differences < _MOST_DIFFERENCES and _has_unit_root(series):
        series, differences = np.diff(series), differences + 1
    ar, ma = _best_arma(series)
    for _ in range(differences):
        ar = np.convolve(ar, [1, -1])
    return _Arima(cycles, differences, ar, ma)


def _has_unit_root(series: np.ndarray) -> bool:
    # A short series allows fewer lags: with more, the test finds a unit root in almost anything.
    lags = min(_ADF_LAGS, len(series) // FEWEST_TRAINING_DAYS)
    return bool(adfuller(series, maxlag=lags, autolag=None, result_object=True).pvalue > _ADF_SIGNIFICANCE)


def _best_arma(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stable model with the lowest AIC. Hannan-Rissanen estimates take a small part of a likelihood's time."""
    candidates = [(np.ones(1), np.ones(1))]
    for ar_order, ma_order in _ORDERS:
        long_order = min(20, len(series) // 4)
        fit, _ = hannan_rissanen(series, ar_order, ma_order, demean=False, initial_ar_order=long_order, unbiased=False)
        if fit.is_stationary and fit.is_invertible:
            candidates.append((np.append(1, -fit.ar_params), np.append(1, fit.ma_params)))

    def aic(polynomials: tuple[np.ndarray, np.ndarray]) -> float:
        return len(series) * np.log(np.mean(lfilter(*polynomials, series) ** 2)) + 2 * sum(map(len, polynomials))

    return min(candidates, key=aic)


def _calendar(days: np.ndarray) -> np.ndarray:
    """Seven columns for the days of the week, then two harmonics of the year."""
    angles = 2 * np.pi / _YEAR * np.outer(days, [1, 2])
    return np.column_stack([np.eye(7)[days % 7], np.sin(angles), np.cos(angles)])


def _every_day(days: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.interp(np.arange(days[0], days[-1] + 1), days, values)
