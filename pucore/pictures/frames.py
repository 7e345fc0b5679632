"""Opens a picture or a clip as upright RGB frames, or says why it cannot."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from pucore._core.errors import InputError

CLIP_FRAMES = 4
THUMBNAIL = 128  # the most pixels along a side
MOST_PIXELS = 100_000_000
MOST_FRAMES = 10_000  # over five minutes of most clips

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM")
_CLIPS = {".mp4": "mov", ".m4v": "mov", ".mov": "mov", ".avi": "avi", ".mpg": "mpeg"}
_CLIPS |= {".mpeg": "mpeg", ".mkv": "matroska", ".webm": "matroska"}
_OVERSIZED = f"it has over {MOST_PIXELS // 10**6} million pixels"


def open_frames(path: Path, size: int) -> list[Image.Image]:
    """A picture's one frame, or a clip's evenly spaced ones, of at least ``size`` if they were."""
    if not path.is_file():
        raise InputError("there is no such file")
    try:
        clip = _CLIPS.get(path.suffix.lower())
        return _clip_frames(path, clip) if clip else [_picture(path, size)]
    except (InputError, ImportError):
        raise
    except Image.DecompressionBombError as error:
        raise InputError(_OVERSIZED) from error
    except UnidentifiedImageError as error:
        raise InputError("it is no picture or clip of a known kind") from error
    except PermissionError as error:
        raise InputError("it may not be read") from error
    except Exception as error:  # each decoder has its own ways to fail
        raise InputError("it is damaged") from error


def _picture(path: Path, size: int) -> Image.Image:
    with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as file:
        if file.width * file.height > MOST_PIXELS:
            raise InputError(_OVERSIZED)
        file.draft("RGB", (max(size, THUMBNAIL),) * 2)  # a JPEG is then decoded at a smaller scale
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys to white
        grey = np.nan_to_num(np.asarray(image, dtype=np.float32))
        image = Image.fromarray((255 * (grey - grey.min()) / (np.ptp(grey) or 1)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _clip_frames(path: Path, container: str) -> list[Image.Image]:
    import av

    # The format is named, so that a playlist under a clip's name cannot make it open other files.
    with path.open("rb") as file, av.open(file, "r", format=container) as clip:
        stream = clip.streams.video[0]
        count = sum(packet.size > 0 for packet in clip.demux(stream))
        if count > MOST_FRAMES:
            raise InputError(f"it has over {MOST_FRAMES:,} frames")
        if stream.width * stream.height > MOST_PIXELS:
            raise InputError(_OVERSIZED)
    wanted = {int((step + 0.5) * count / CLIP_FRAMES) for step in range(CLIP_FRAMES)}
    with path.open("rb") as file, av.open(file, "r", format=container) as clip:
        frames = [
            frame.to_image().rotate(frame.rotation, expand=True)
            for number, frame in zip(range(max(wanted) + 1), clip.decode(video=0), strict=False)
            if number in wanted
        ]
    if not frames:
        raise InputError("it has no frames")
    return frames


def thumbnail(image: Image.Image) -> bytes:
    (small := image.copy()).thumbnail((THUMBNAIL, THUMBNAIL))
    small.save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
