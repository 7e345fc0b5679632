"""Opens a picture or a clip as upright RGB frames, or says why it cannot."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore.tables.pictures import CLIP_SUFFIXES

CLIP_FRAMES = 4
THUMBNAIL = 128  # the most pixels along a side
MOST_PIXELS = 100_000_000
MOST_CLIP_PIXELS = 40_000_000  # in a frame, which admits 8K
MOST_FRAMES = 10_000  # over five minutes of most clips

_FORMATS = ("PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF", "HEIF")
# Only these are tried, so that a playlist under a clip's name cannot open other files.
_CONTAINERS = "mov,avi,mpeg,mpegts,mpegvideo,matroska"
_OVERSIZED = f"it has over {MOST_PIXELS // 10**6} million pixels"


def open_frames(path: Path, size: int) -> list[Image.Image]:
    """A picture's one frame, or a clip's evenly spaced ones. A JPEG may shrink to ``size``."""
    if not path.is_file():
        raise InputError("there is no such file")
    try:
        is_clip = path.suffix.lower()[1:] in CLIP_SUFFIXES
        with warnings.catch_warnings(action="ignore"):
            return _clip_frames(path) if is_clip else [_picture(path, size)]
    except (InputError, ImportError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise InputError(_OVERSIZED) from error
    except UnidentifiedImageError as error:
        raise InputError("it is no picture or clip of a known kind") from error
    except PermissionError as error:
        raise InputError("it may not be read") from error
    except Exception as error:  # each decoder has its own ways to fail
        raise InputError("it is damaged") from error


class _LenientJpeg(JpegImageFile):
    def _read_dpi_from_exif(self) -> None:
        """Skip the resolution: if its tag is malformed, Pillow would reject the whole JPEG."""


def _open(path: Path) -> ImageFile.ImageFile:
    with suppress(SyntaxError):
        return _LenientJpeg(path)
    with suppress(ImportError):
        from pillow_heif import register_heif_opener

        register_heif_opener(thumbnails=False)
    Image.init()
    return Image.open(path, formats=[name for name in _FORMATS if name in Image.OPEN])


def _picture(path: Path, size: int) -> Image.Image:
    with _open(path) as file:
        if file.width * file.height > MOST_PIXELS:
            raise InputError(_OVERSIZED)
        file.draft("RGB", (max(size, THUMBNAIL),) * 2)  # a JPEG is then decoded at a smaller scale
        is_deep = file.format in ("PNG", "TIFF") and re.search("RGB.?;16", str(file.tile))
        file.load()
    image: Image.Image = file
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys to white
        image = _stretch_contrast(np.array(image, dtype=np.float32))
    elif is_deep and np.asarray(image)[..., :3].max() < 64:
        image = _stretch_contrast(_deep_colours(file, path))  # as from a camera of 14 bits or fewer
        if file.mode == "RGBA":
            image.putalpha(file.getchannel("A"))
    if image.has_transparency_data:
        layer, image = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    image = image.convert("RGB")
    # Only the orientation is kept, since Pillow would write the tags back and fail on a bad one.
    with suppress(Exception):
        image.info = {}
        image.getexif()[ExifTags.Base.Orientation] = file.getexif()[ExifTags.Base.Orientation]
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _deep_colours(high: Image.Image, path: Path) -> Array:
    """Read all 16 bits. Pillow keeps the high byte, or the low one if told the other byte order."""
    with Image.open(path) as low:
        for number, tile in enumerate(low.tile):
            mode, *rest = tile.args if isinstance(tile.args, tuple) else [str(tile.args)]
            swapped = mode[:-1] + ("L" if mode.endswith("B") else "B")
            low.tile[number] = tile._replace(args=(swapped, *rest))
        return 256 * np.asarray(high)[..., :3].astype(np.float32) + np.asarray(low)[..., :3]


def _stretch_contrast(values: Array) -> Image.Image:
    """From the darkest to the lightest of the finite values. A missing value is black."""
    known = np.isfinite(values)
    least, most = values.min(where=known, initial=np.inf), values.max(where=known, initial=-np.inf)
    values -= least
    values *= 255
    values /= most - least or 1
    return Image.fromarray(np.nan_to_num(values, copy=False).clip(0, 255).astype(np.uint8))


def _packets(path: Path) -> Iterator[Any]:
    """A clip's packets from its first key frame, since those before cannot be decoded."""
    import av

    limit = {"max_pixels": str(MOST_CLIP_PIXELS)}  # opening a clip decodes some of it
    options = {"format_whitelist": _CONTAINERS, **limit}
    with path.open("rb") as file, av.open(file, "r", options=options) as clip:
        stream = clip.streams.video[0]
        if stream.width * stream.height > MOST_CLIP_PIXELS:
            raise InputError(f"its frames have over {MOST_CLIP_PIXELS // 10**6} million pixels")
        stream.codec_context.options = limit  # a later frame may be larger than the first
        yield from dropwhile(lambda packet: not packet.is_keyframe, clip.demux(stream))


def _clip_frames(path: Path) -> list[Image.Image]:
    shown = (packet for packet in _packets(path) if packet.size and not packet.is_discard)
    count = sum(1 for _ in islice(shown, MOST_FRAMES + 1))
    if count > MOST_FRAMES:
        raise InputError(f"it has over {MOST_FRAMES:,} frames")
    wanted = {int((step + 0.5) * count / CLIP_FRAMES) for step in range(CLIP_FRAMES)}
    decoded = islice((f for packet in _packets(path) for f in packet.decode()), max(wanted) + 1)
    frames = [_as_displayed(frame) for number, frame in enumerate(decoded) if number in wanted]
    if not frames:
        raise InputError("it has no frames")
    return frames


def _as_displayed(frame: Any) -> Image.Image:
    image, matrix = frame.to_image(), frame.side_data.get("DISPLAYMATRIX")
    if matrix and np.linalg.det(np.frombuffer(matrix, np.int32).reshape(3, 3)[:2, :2]) < 0:
        image = ImageOps.flip(image)  # any mirroring is this one, and then the rotation
    return image.rotate(frame.rotation, expand=True)


def thumbnail(image: Image.Image) -> bytes:
    (small := image.copy()).thumbnail((THUMBNAIL, THUMBNAIL))
    small.save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
