"""What a table of pictures holds: files' names, vectors, their model and thumbnails."""

import base64
import re

import pandas as pd
import pyarrow as pa

from pucore._core.errors import InputError
from pucore._core.wording import listed, quoted

MODEL_COLUMN = "embedded_by"  # a column, since metadata is lost when labels are added elsewhere
_SIGNATURES, _MOST_BYTES = {b"\xff\xd8\xff": "jpeg", b"\x89PNG": "png"}, 100_000
CLIP_SUFFIXES = ("mp4", "m4v", "mov", "avi", "mpg", "mpeg", "ts", "mts", "m2ts", "mkv", "webm")
_FILE = rf"(?i).*\.(jpe?g|png|webp|tiff?|bmp|gif|ppm|avif|hei[cf]|{'|'.join(CLIP_SUFFIXES)})\s*$"


def holds_file_names(cells: pd.Series) -> bool:
    """Whether most of a column's texts are the names of pictures or clips."""
    return bool(cells.head(200).str.match(_FILE).mean() > 0.5)


def is_vector_position(column: str) -> bool:
    """Whether a column is one position of a vector, which means nothing to a reader."""
    return bool(re.search(r"\[\d+\]$", column))


def is_embedding_column(column: str) -> bool:
    """Whether a column is of no use to someone who can see the picture."""
    return is_vector_position(column) or column == MODEL_COLUMN


def vector_model(frame: pd.DataFrame) -> str | None:
    """The model that made a table's vectors, if the table says."""
    if MODEL_COLUMN not in frame:
        return None
    models = [str(name) for name in frame[MODEL_COLUMN].dropna().unique()]
    if len(set(map(_weights_and_size, models))) > 1:
        raise InputError(
            f"The table mixes vectors from {listed(models)}. Embed all its pictures with one model."
        )
    return models[0] if models else None


def check_same_model(trained_on: str | None, frame: pd.DataFrame) -> None:
    found = vector_model(frame)
    if trained_on and found and _weights_and_size(found) != _weights_and_size(trained_on):
        raise InputError(
            f"The model learned from vectors of {quoted(trained_on)}, but this file's are from "
            f"{quoted(found)}. Embed the pictures again, with the same model and size, or train "
            "again on vectors like this file's."
        )


def _weights_and_size(identity: str) -> str:
    """The part of a model's identity that decides its vectors, which leaves out its name."""
    return identity.rpartition("(")[2]


def holds_thumbnails(column: pa.ChunkedArray) -> bool:
    if not (pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)):
        return False
    first = column.drop_null()[:20].to_pylist()
    return bool(first) and all(map(thumbnail_uri, first))


def thumbnail_uri(image: bytes) -> str:
    """The image as a data URI for a page; empty unless it is a small JPEG or PNG."""
    kind = next((kind for start, kind in _SIGNATURES.items() if image.startswith(start)), None)
    fits = kind and len(image) <= _MOST_BYTES
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}" if fits else ""
