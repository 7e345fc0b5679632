"""Finds the encoding of a text file, and refuses by name what is no text."""

import codecs
import re

from pucore._core.errors import InputError
from pucore._core.wording import Doubt, quoted

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"(?i)\s*<(!doctype|html|table|\?xml)": "HTML or XML",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
    rb"\$FL[23]@\(#\)": "an SPSS file",
    rb"RD[AX][23]\n|X\n\x00\x00\x00": "an R data file",
    rb"\x89HDF|MATLAB \d": "an HDF5 or MATLAB file",
    rb"SQLite format 3": "an SQLite database",
    rb"\x00\x01\x00\x00Standard ": "an Access database",
    rb"\x80[\x02-\x05]|\x93NUMPY": "a Python pickle or array",
    rb"(?s).{257}ustar": "a tar archive",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a compressed archive (7z, RAR or Zstandard)",
}
_SAVE_AS = "Save the table as CSV, .xlsx or Parquet."
_SAMPLE = 65_536
_WESTERN = "cp1252"
_LEGACY = [
    *(f"cp125{n}" for n in range(8)),
    *("cp874", "koi8_r", "mac_roman", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
]
_LATIN = ("cp1250", "cp1254", "cp1257", "mac-roman")
_CONFIDENT = 0.06  # the detector gives less to a few accented names, and is then often wrong


def to_utf8(data: bytes, encoding: str | None, legacy: str | None) -> tuple[bytes, str, list[str]]:
    """The text as UTF-8 without a byte-order mark, the encoding that it came in, and any note.

    ``legacy`` is the encoding to assume for text that is not Unicode.
    """
    for pattern, kind in _OTHER_FORMATS.items():
        if re.match(pattern, data[:1024]):
            raise InputError(f"This is {kind}, not a table that can be read. {_SAVE_AS}")
    notes: list[str] = []
    found = encoding or _declared(data)
    sample = data[:_SAMPLE].decode(found or "latin-1", errors="replace")
    if len(re.findall(r"[\x00-\x08\x0e-\x19\ufffd]", sample)) > 0.03 * len(sample) + 1:
        cause = f"is not {encoding} text" if encoding else "is a binary file, not text"
        raise InputError(f"This {cause}. {_SAVE_AS}")
    if found is None and data.isascii():
        return data, "utf-8", []
    if found is None and (near := _not_utf8(data)):
        found, notes = (legacy, []) if legacy else _detected(near)
    try:
        return data.decode(found := found or "utf-8").removeprefix("\ufeff").encode(), found, notes
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} is not valid {found} text. Set the encoding, or save the file as UTF-8."
        ) from error


def _declared(data: bytes) -> str | None:
    """The encoding shown by a byte-order mark, or by the zero bytes of UTF-16."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:_SAMPLE:2], data[1:_SAMPLE:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > 0.3 * len(high) and low.count(0) < 0.03 * len(low):
            return encoding
    return None


def _not_utf8(data: bytes) -> bytes:
    """The part round the first fault, unless most of what is beyond ASCII there is valid UTF-8."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        near = data[max(0, error.start - _SAMPLE) : error.start + _SAMPLE]
        text = near.decode(errors="replace")
        return near * (len(re.findall(r"[^\x00-\x7f]", text)) <= 2 * text.count("\ufffd"))
    return b""


def _detected(data: bytes) -> tuple[str, list[str]]:
    """The detector's choice if it is sure; else Windows-1252 with a doubt, if that is possible."""
    import chardet

    words = list(dict.fromkeys(w for w in re.split(rb'[\s,;"]+', data) if not w.isascii()))
    guess = chardet.detect(b" ".join(words), include_encodings=_LEGACY)
    name = codecs.lookup(guess["encoding"] or _WESTERN).name
    pairs = [[word.decode(each, errors="replace") for each in (_WESTERN, name)] for word in words]
    western, other = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
    remedy = "If letters look wrong, set the encoding."
    if western == other:
        return _WESTERN, [f"The encoding is a guess, which gives {quoted(western)}. {remedy}"]
    # Western words have an accent or two among plain letters, and other scripts have runs.
    alien = any(re.search(r"\ufffd|^(?!(.)\1*$)[^ -~]+$", word) for word, _ in pairs)
    runs = alien or any(re.search(r"[^ -~]{4}", word) for word, _ in pairs)
    if guess["confidence"] >= _CONFIDENT and (runs or (name in _LATIN and len(words) > 4)):
        return name, [f"The encoding is a guess, which gives {quoted(other)}. {remedy}"]
    if alien:
        raise InputError(
            f"The text is neither UTF-8 nor Western European, and too short to tell; as {name} it "
            f"holds {quoted(other)}. Set the encoding (such as cp1250, mac_roman, shift_jis or "
            "gbk), or save the file as UTF-8."
        )
    doubt = f"The encoding is unsure: {quoted(western)} would be {quoted(other)} in {name}."
    return _WESTERN, [Doubt(f"{doubt} {remedy}")]
