"""Reads dates, with or without a time, both day first and month first."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import Array
from pucore.tables.reading.numbers import matches

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:,?[ t:](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_EITHER_ORDER = rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}"
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
SHORT_YEAR = r"^\d\d?[-/. ]?(\d\d?|[A-Za-z]+)[-/. ]\d\d($|[ ,:])"
_DURATION = (
    r"^(?:(?P<d>\d+) days?,? )?(?P<h>\d+):(?P<m>[0-5]\d)"
    r"(?::(?P<s>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?$"
)
PIVOT = 30  # as in Excel, two-digit years from this one on are in the 1900s
_FORMS = (
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    _EITHER_ORDER,
    rf"{_DAY}\.?[- /]?{_MONTH},?[- /]?{_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
    rf"{_MONTH}[- ](?P<year>\d{{4}})",
)


def parse_dates(texts: pa.Array) -> tuple[Array, Array]:
    """Each text's moment if the day comes first, and if the month does; NaT if it has none."""
    texts = pc.replace_substring_regex(pc.utf8_lower(texts), _WEEKDAY, "")
    day_first = np.full(len(texts), np.datetime64("NaT", "us"), dtype="datetime64[us]")
    month_first = day_first.copy()
    for form in _FORMS:
        if (found := matches(texts, f"^{form}{_TIME}$")).any():
            struct = pc.extract_regex(texts.filter(found), f"^{form}{_TIME}$")
            parts = {field.name: struct.field(field.name) for field in struct.type}
            day_first[found] = month_first[found] = _moments(parts)
            if form == _EITHER_ORDER:
                swapped = {**parts, "day": parts["month"], "month": parts["day"]}
                month_first[found] = _moments(swapped)
    return day_first, month_first


def serial_dates(texts: pa.Array) -> Array:
    """Spreadsheets' day numbers, from 1927 on, as moments; NaT for any other text."""
    serial = matches(texts, r"^[1-7]\d{4}(\.\d+)?$")
    days = pc.cast(pc.if_else(serial, texts, "0"), pa.float64()).to_numpy()
    moments = np.datetime64("1899-12-30", "us") + np.round(86_400 * days).astype("timedelta64[s]")
    return np.where(serial, moments, np.datetime64("NaT", "us"))


def as_seconds(texts: pa.Array) -> Array:
    """Times and durations such as 02:44:55 or "2 days, 20:48:00"; NaN for any other text."""
    timed = matches(texts := pc.utf8_lower(texts), _DURATION)
    parts = pc.extract_regex(pc.if_else(timed, texts, "0:00"), _DURATION)
    days, hours, minutes, seconds = (_number(parts.field(name)) for name in "dhms")
    half = parts.field("half")
    hours = np.where(matches(half, "m"), hours % 12, hours) + 12 * matches(half, "pm")
    return np.where(timed, 60 * (60 * (24 * days + hours) + minutes) + seconds, np.nan)


def _number(digits: pa.Array) -> Array:
    return pc.cast(pc.if_else(pc.equal(digits, ""), "0", digits), pa.float64()).to_numpy()


def _moments(parts: dict[str, pa.Array]) -> Array:
    """Assemble the parts; a time with an offset is moved to UTC."""

    def number(name: str) -> Array:
        return _number(parts[name])

    named = pc.index_in(parts["month"], pa.array(_MONTHS))
    month = number("month") if named.null_count else named.to_numpy() + 1
    year = number("year")
    year = np.where(year < 100, year + np.where(year < PIVOT, 2000, 1900), year)
    day = number("day") if "day" in parts else 1
    dates = pd.to_datetime(
        pd.DataFrame({"year": year, "month": month, "day": day}), errors="coerce"
    )
    hour = np.where(matches(parts["half"], "m"), number("hour") % 12, number("hour"))
    hour += 12 * matches(parts["half"], "pm")
    offset = 60 * number("zone") + np.copysign(number("zone_minute"), number("zone"))
    seconds = 60 * (60 * hour + number("minute") - offset) + number("second")
    return dates.to_numpy("datetime64[us]") + np.round(1e6 * seconds).astype("timedelta64[us]")
