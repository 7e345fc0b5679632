"""Reads dates both day first and month first, and times of day."""

from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import Array
from pucore.tables.reading.numbers import as_floats, matches, rewritten

SHORT_YEAR = r"^\d\d?([-/. ]\d\d?|[-/. ]?[A-Za-z]+)[-/. ]\d\d($|[ ,:])"
ZONE = r"(?:[A-Z]{2,4}T|[A-Z][a-z]+/[\w/]+)"
CLOCK = r"(?i)^(\d+ days?,? )?\d+:[0-5]\d(:[0-5]\d(\.\d+)?)? ?([ap]m)?$"
_PARTS = (
    r"^(?i:(?:mon|tue|wed|thu|fri|sat|sun)(?:\w*day|s|rs?)?\.?,? +)?(?P<date>[\w ,./-]{6,20}?)"
    rf"(?:,?(?: at)?[ Tt:](?P<time>\d\d?:\d\d[\d:.]*(?i: ?[ap]m)?) ?(?:(?i:z|utc|gmt)|{ZONE})?"
    r"(?:(?P<sign>[-+])(?P<offset>\d\d(?::?\d\d)?))?)?$|"
)
_NUMBER = r"(?i)^[-+]?\d*[.,]?\d*(e[-+]?\d+)?$"
_COMPACT = r"^((?:19|20)\d\d)(\d\d)(\d\d)$"
_NO_DATE = np.datetime64("NaT", "us")
# These bring a date to one of the formats. As in Excel, the years 30 to 99 are in the 1900s.
_REWRITES = (
    (_COMPACT, r"\1-\2-\3"),
    (r"^((?:19|20)\d\d-\d\d)$", r"\1-01"),
    (r"(\d)(?:st|nd|rd|th)\b|(sep)t\b", r"\1\2"),
    (r"[-/., ]*([a-z]+)[-/., ]*", r" \1 "),
    (r"[/.] ?", "-"),
    (r"^ |,( )", r"\1"),
    (r"^(\d\d?[- ]\w+[- ]|[a-z]+ \d+ )([0-2]\d)$", r"\120\2"),
    (r"^(\d\d?[- ]\w+[- ]|[a-z]+ \d+ )([3-9]\d)$", r"\119\2"),
)
_FORMATS = ("%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y")


def parse_dates(texts: pa.Array) -> list[Array]:
    """Each text's moment if the day comes first, and if the month does; NaT if it has none.

    A time with an offset is moved to UTC. A zone's name is ignored, since CST is three zones.
    """
    # Trying every format on each of a wide table's columns of numbers would be slow.
    if matches(texts, _NUMBER).all() and not matches(texts, _COMPACT).any():
        return [np.full(len(texts), _NO_DATE) for _ in range(2)]
    date, time, sign, offset = pc.extract_regex(texts, _PARTS).flatten()
    dates = pc.utf8_lower(date).dictionary_encode()
    spelled = rewritten(dates.dictionary, _REWRITES).to_pylist()
    offset = rewritten(offset, [(r"^(\d\d)$", r"\100"), (r"^(\d\d):?", r"\1:")])
    time, offset = (as_seconds(rewritten(part, [("^$", "0:00")])) for part in (time, offset))
    time = np.round(1e6 * (time + np.where(matches(sign, "-"), offset, -offset))).astype("m8[us]")
    sure, *orders = (_days(spelled, *each) for each in (_FORMATS, ["%d-%m-%Y"], ["%m-%d-%Y"]))
    return [np.fmin(sure, days)[dates.indices] + time for days in orders]


def _days(texts: list[str], *formats: str) -> Array:
    """The standard library's parser takes every year, where older pandas stops at 2262."""
    days = np.full(len(texts), _NO_DATE)
    for form in formats:
        for at in np.flatnonzero(np.isnat(days)):
            with suppress(ValueError):
                days[at] = datetime.strptime(texts[at], form)
    return days


def serial_dates(texts: pa.Array) -> Array:
    """Spreadsheets' day numbers, from 1927 on, as moments; NaT for any other text."""
    days = as_floats(pc.if_else(matches(texts, r"^[1-7]\d{4}(\.\d+)?$"), texts, None))
    return np.datetime64("1899-12-30", "us") + np.round(86_400 * days).astype("m8[s]")


def as_seconds(texts: pa.Array) -> Array:
    """Times and durations such as 2:44 pm or "2 days, 20:48:00"; NaN for any other text."""
    if not matches(texts, ":").any():
        return np.full(len(texts), np.nan)
    times = pc.utf8_lower(pc.if_else(matches(texts, CLOCK), texts, "")).dictionary_encode()
    clock = rewritten(times.dictionary, ((r" ?[ap]m$", ""), (r"(^| )(\d+:\d\d)$", r"\1\2:00")))
    seconds = pd.to_timedelta(clock.to_pylist(), errors="coerce").total_seconds().to_numpy()
    am, pm = (matches(times.dictionary, half) for half in ("am", "pm"))
    return np.where(am | pm, seconds % 43_200 + 43_200 * pm, seconds)[times.indices]


def seconds(moments: pd.Series) -> pd.Series:
    """Seconds since 1970. In pandas' own nanoseconds, the year 9999 would overflow."""
    return (moments - pd.Timestamp(0).as_unit("us")).dt.total_seconds()
