"""Writes the table of a set of pictures, a few at a time.

Each finished part is kept in a folder beside the table, under a digest of its files and the model.
A run that was killed finds its parts there, and the folder is deleted once the table is whole.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.files import write_file
from pucore._core.wording import listed, quoted
from pucore.pictures.frames import open_frames, thumbnail
from pucore.pictures.network import PictureModel
from pucore.tables.pictures import MODEL_COLUMN, holds_file_names
from pucore.tables.reading import read_table

BATCH = 16  # frames that go through the model together
_PART, _PARTS_IN_A_GROUP = 64, 16
_ADDED = ("vector", "thumbnail", MODEL_COLUMN)


@dataclass(frozen=True)
class PictureList:
    """The files' ``names`` relative to ``root``, and a row of ``columns`` for each."""

    root: Path
    names: Sequence[str]
    columns: pa.Table


def list_pictures(source: Path, column: str | None = None) -> PictureList:
    """Every file in a folder but the hidden ones, or those that a table's ``column`` names."""
    if source.is_dir():
        if column is not None:
            raise InputError(f"{source} is a folder, which has no columns. Leave the column out.")
        names = sorted(path.relative_to(source).as_posix() for path in _walk(source))
        if not names:
            raise InputError(f"{source} holds no files. Name a folder of pictures or clips.")
        shown = [os.fsencode(name).decode(errors="replace") for name in names]
        folders = [name.rpartition("/")[0] for name in shown]
        return PictureList(source, names, pa.table({"file": shown, "folder": folders}))
    table = read_table(source)
    if taken := [name for name in _ADDED if name in table.frame]:
        raise InputError(f"The table has {listed(taken)} already. Rename or delete that column.")
    likely = [name for name in table.cells.columns if holds_file_names(table.cells[name])]
    if column is None and len(likely) != 1:
        choices = listed(likely or list(table.frame.columns))
        raise InputError(f"Name the column of paths with --column: one of {choices}.")
    paths = table.cells[table.column(column or likely[0])].str.strip().str.replace("\\", "/")
    columns = pa.Table.from_pandas(table.frame, preserve_index=False).replace_schema_metadata()
    return PictureList(source.parent, paths.tolist(), columns)


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files below a folder, following links unless they would lead in a circle."""
    if (real := folder.resolve()) not in above:
        for path in (path for path in folder.iterdir() if not path.name.startswith(".")):
            yield from _walk(path, (*above, real)) if path.is_dir() else [path]


def embed(
    pictures: PictureList,
    out: Path,
    model: PictureModel,
    progress: Callable[[int, int], object] = lambda done, total: None,
    skipped: Callable[[str], object] = lambda sentence: None,
) -> int:
    """Write the Parquet table, and count its rows. ``skipped`` is told of each bad file."""
    folder, total = out.with_name(f".{out.name}.parts"), len(pictures.names)
    folder.mkdir(exist_ok=True)
    chunks = [pictures.names[start : start + _PART] for start in range(0, total, _PART)]
    parts = [folder / f"{_digest(pictures.root, names, model)}.parquet" for names in chunks]
    waiting, done, rows = [not part.exists() for part in parts], 0, 0
    opened = _opened(pictures.root, list(chain(*compress(chunks, waiting))), model)
    embedded = (row for files in opened for row in _rows(files, model))
    for names, part, is_waiting in zip(chunks, parts, waiting, strict=True):
        progress(done, total)
        if is_waiting:
            write_file(part, _as_parquet(list(islice(embedded, len(names)))))
        for name, fault in zip(names, pq.read_table(part)["fault"].to_pylist(), strict=True):
            rows += fault is None
            if fault:
                skipped(f"Skipped {quoted(name)}: {fault}.")
        done += len(names)
    progress(total, total)
    if rows:
        _join(parts, pictures.columns, model, folder / "whole")
        (folder / "whole").replace(out)
    shutil.rmtree(folder)
    if not rows:
        raise InputError("None of the files is a picture or a clip that can be read.")
    return rows


def _digest(root: Path, names: Sequence[str], model: PictureModel) -> str:
    found = ((name, (root / name).stat()) for name in names if (root / name).is_file())
    stamps = [(name, about.st_size, about.st_mtime_ns) for name, about in found]
    return hashlib.sha256(json.dumps([model.identity, names, stamps]).encode()).hexdigest()[:24]


_Opened = tuple[Array, bytes] | str  # a file's frames and thumbnail, or why it has none


def _opened(root: Path, names: Sequence[str], model: PictureModel) -> Iterator[list[_Opened]]:
    """A batch of files at a time. The next batch is opened while the model works on this one."""

    def one(name: str) -> _Opened:
        try:
            frames = open_frames(root / name, model.decoded_size)
            return np.stack(list(map(model.prepare, frames))), thumbnail(frames[len(frames) // 2])
        except InputError as error:
            return str(error)
        except MemoryError:
            return "it is too large for the memory that is free"

    pool = ThreadPoolExecutor(1)
    try:
        ahead = pool.map(one, names[:BATCH])
        for start in range(BATCH, len(names) + BATCH, BATCH):
            now, ahead = list(ahead), pool.map(one, names[start : start + BATCH])
            yield now
    finally:
        pool.shutdown(cancel_futures=True)


def _rows(files: list[_Opened], model: PictureModel) -> list[dict[str, Any]]:
    """A clip's vector is the mean of its frames' vectors."""
    frames = [frame for file in files if not isinstance(file, str) for frame in file[0]]
    batches = (np.stack(frames[start : start + BATCH]) for start in range(0, len(frames), BATCH))
    vectors = (vector for batch in batches for vector in model(batch))
    return [
        {"fault": file}
        if isinstance(file, str)
        else {"vector": np.mean([next(vectors) for _ in file[0]], axis=0), "thumbnail": file[1]}
        for file in files
    ]


def _as_parquet(rows: list[dict[str, Any]]) -> bytes:
    schema = {"vector": pa.list_(pa.float32()), "thumbnail": pa.binary(), "fault": pa.string()}
    table = pa.Table.from_pylist(rows, pa.schema(schema))
    pq.write_table(table, written := pa.BufferOutputStream())
    return written.getvalue().to_pybytes()


def _join(parts: list[Path], columns: pa.Table, model: PictureModel, path: Path) -> None:
    def group(first: int) -> pa.Table:
        found = pa.concat_tables(map(pq.read_table, parts[first : first + _PARTS_IN_A_GROUP]))
        table = columns.slice(first * _PART, len(found))
        added = found["vector"], found["thumbnail"], pa.repeat(model.identity, len(found))
        for name, values in zip(_ADDED, added, strict=True):
            table = table.append_column(name, values)
        return table.filter(found["fault"].is_null())

    with pq.ParquetWriter(path, group(0).schema) as writer:
        for first in range(0, len(parts), _PARTS_IN_A_GROUP):
            writer.write_table(group(first))
