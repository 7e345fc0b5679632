"""The papers' pictures and clips, as vectors or as pixels."""

import hashlib
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.parquet as pq

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import quoted
from pucore.data.nhanes import data_folder
from pucore.pictures.embedding import embed, list_pictures
from pucore.pictures.frames import open_frames
from pucore.pictures.network import PictureModel
from pucore.reproduce.request import Request
from pucore.tables.pictures import MODEL_COLUMN

_FILES = ("", ".tar", ".tar.xz", ".tar.gz")


@dataclass(frozen=True)
class PictureSet:
    """What a set's folder holds, whose it is, and the ``size`` at which it is embedded."""

    layout: str
    credit: str
    size: int


SETS = {
    "hockeyfight": PictureSet(
        "clips named fi* (fights) and no*", "VISILAB, University of Castilla-La Mancha", 112
    ),
    "cifar-10": PictureSet(
        "train/CLASS/ and test/CLASS/", "Alex Krizhevsky, Vinod Nair and Geoffrey Hinton", 98
    ),
    "alzheimer": PictureSet(
        "train/STAGE/ and test/STAGE/", "Kaggle's Alzheimer's Dataset (4 class of Images)", 112
    ),
}


@dataclass(frozen=True)
class Features:
    """Each file's path inside the set's folder, its numbers, and what made those."""

    files: list[str]
    X: Array
    source: str

    @property
    def tag(self) -> str:
        """Part of the name of kept results, so that other features never resume from them."""
        return f"{zlib.crc32(repr((self.source, self.files)).encode()):08x}"


def wanted(name: str) -> str:
    return (
        f"Pass --data-dir a folder that holds {name}, with {SETS[name].layout}: as a folder, as a "
        f"tar archive, or as the {name}.parquet that `pucore embed` makes of it."
    )


def _find(request: Request, name: str, endings: tuple[str, ...]) -> Path:
    if request.data_dir:
        for ending, inner in product(endings, (".", "pictures")):
            if (place := request.data_dir.expanduser() / inner / f"{name}{ending}").exists():
                return place
    raise InputError(f"{name} is not downloaded for you. {wanted(name)}")


@contextmanager
def _unpacked(source: Path, name: str) -> Iterator[Path]:
    if source.is_dir():
        yield source
        return
    with TemporaryDirectory() as folder:
        try:
            with tarfile.open(source) as archive:
                archive.extractall(folder, filter="data")
        except (tarfile.TarError, EOFError) as error:
            raise InputError(f"{source} is damaged. {wanted(name)}") from error
        yield Path(folder, name) if Path(folder, name).is_dir() else Path(folder)


def vectors(request: Request, name: str) -> Features:
    """A set that is not yet a table is embedded once, and kept in pucore's data folder."""
    table = source = _find(request, name, (".parquet", *_FILES))
    if source.suffix != ".parquet":
        files = sorted(source.rglob("*")) if source.is_dir() else [source]
        stamp = repr([(str(f.relative_to(source)), f.stat().st_size) for f in files if f.is_file()])
        table = data_folder() / f"{name}-{hashlib.sha256(stamp.encode()).hexdigest()[:12]}.parquet"
    if not table.exists():
        model = PictureModel(size=SETS[name].size)
        table.parent.mkdir(parents=True, exist_ok=True)
        with _unpacked(source, name) as folder:
            embed(list_pictures(folder), table, model, request.embedding_progress, request.skipped)
    try:
        found = pq.read_table(table, columns=["file", "vector", MODEL_COLUMN])
    except ValueError as error:
        raise InputError(f"{table} is not a table of pictures. {wanted(name)}") from error
    X = np.stack(found["vector"].to_numpy()).astype(float)
    return Features(found["file"].to_pylist(), X, found[MODEL_COLUMN][0].as_py())


def pixels(request: Request, name: str, side: int) -> Features:
    """Each picture's colours from 0 to 1: channel by channel, and row by row."""
    with _unpacked(_find(request, name, _FILES), name) as folder:
        images = {}
        for file in list_pictures(folder).names:
            try:
                images[file] = open_frames(folder / file, side)[0].resize((side, side))
            except InputError as error:
                request.skipped(f"Skipped {quoted(file)}: {error}.")
    if not (files := list(images)):
        raise InputError(f"{name} holds no pictures. {wanted(name)}")
    X = np.array(list(images.values())).transpose(0, 3, 1, 2).reshape(len(files), -1) / 255
    return Features(files, X, "pixels")
