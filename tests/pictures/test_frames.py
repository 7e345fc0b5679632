import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from pucore import InputError
from pucore.pictures import frames
from pucore.pictures.frames import open_frames


def opened(path):
    return np.asarray(open_frames(path, 8)[0])


UPRIGHT = np.zeros((64, 32, 3), np.uint8)
UPRIGHT[:32, :16] = 255


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "avif", "heic"])
def test_a_photo_is_turned_upright(tmp_path, suffix):
    if suffix in ("avif", "heic"):
        pytest.importorskip("pillow_heif").register_heif_opener()
    (exif := Image.Exif())[0x0112] = 6  # the camera was turned, so it is stored on its side
    Image.fromarray(np.rot90(UPRIGHT)).save(path := tmp_path / f"a.{suffix}", exif=exif.tobytes())
    assert opened(path) == pytest.approx(UPRIGHT, abs=30)


@pytest.mark.parametrize("text", [b"72", b"7"])
def test_a_mistyped_tag_does_not_spoil_a_photo(tmp_path, text):
    turned, resolution_as_text = (0x0112, 3, 1, b"\6"), (0x011A, 2, len(text) + 1, text)
    tags = b"".join(
        struct.pack("<HHI4s", *tag) for tag in (turned, resolution_as_text, (0x0128, 3, 1, b"\2"))
    )
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 3) + tags + bytes(4)
    Image.fromarray(np.rot90(UPRIGHT)).save(tmp_path / "a.jpg", exif=exif)
    assert opened(tmp_path / "a.jpg") == pytest.approx(UPRIGHT, abs=30)


@pytest.mark.parametrize(
    ("name", "mode", "colour", "rgb"),
    [
        ("grey.png", "L", 90, (90, 90, 90)),
        ("clear.png", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("half.PNG", "LA", (0, 128), (127, 127, 127)),
        ("print.jpg", "CMYK", (255, 0, 255, 0), (0, 255, 0)),
    ],
)
def test_every_mode_gives_the_colour_that_a_viewer_shows(tmp_path, name, mode, colour, rgb):
    Image.new(mode, (9, 9), colour).save(tmp_path / name)
    assert opened(tmp_path / name)[4, 4] == pytest.approx(rgb, abs=2)


def test_sixteen_bits_of_grey_are_not_clipped(tmp_path):
    Image.fromarray(np.array([[1000, 2000, 3000]], np.uint16)).save(tmp_path / "scan.png")
    assert opened(tmp_path / "scan.png")[0, :, 0].tolist() == [0, 127, 255]


def write_deep_png(path, values, shape=None):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    height, width, channels = shape or values.shape
    header = struct.pack(">IIBB3x", width, height, 16, {3: 2, 4: 6}[channels])
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    chunks = map(chunk, (b"IHDR" + header, b"IDAT" + rows, b"IEND"))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


@pytest.mark.parametrize("alpha", [[], [65535]])
@pytest.mark.parametrize("scale", [1, 16, 257])
def test_sixteen_bits_of_colour_give_the_picture(tmp_path, scale, alpha):
    colours = np.array([[0, 100, 255], [33, 201, 7]])
    write_deep_png(tmp_path / "a.png", np.array([[[*rgb, *alpha] for rgb in colours * scale]]))
    assert opened(tmp_path / "a.png")[0].tolist() == colours.tolist()


def test_a_value_that_is_not_finite_does_not_wash_out_the_others(tmp_path):
    values = np.array([[1000, 1001, 1002, np.nan, np.inf, -np.inf]], np.float32)
    Image.fromarray(values).save(tmp_path / "a.tiff")
    assert opened(tmp_path / "a.tiff")[0, :, 0].tolist() == [0, 127, 255, 0, 255, 0]


FADE = [np.full((32, 32, 3), grey, np.uint8) for grey in range(0, 240, 10)]


def write_clip(path, pictures=FADE, container=None, trimmed=0, lost=0, display=None):
    """The first ``trimmed`` frames are stored but not shown, and the first ``lost`` not stored."""
    av = pytest.importorskip("av")
    with av.open(path, "w", format=container) as clip:
        stream = clip.add_stream("libx264", 10, options={"g": "8", "bf": "0", "sc_threshold": "0"})
        stream.height, stream.width = pictures[0].shape[:2]
        if display:
            stream.set_display_rotation(**display)
        packets = []
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts = number - trimmed
            packets += stream.encode(frame)
        clip.mux([*packets, *stream.encode()][lost:])
    return path


@pytest.mark.parametrize(
    ("name", "how", "greys"),
    [
        ("a.mp4", {"trimmed": 16}, [170, 190, 210, 230]),
        ("a.ts", {}, [30, 90, 150, 210]),
        ("a.m2ts", {}, [30, 90, 150, 210]),
        ("a.mpg", {"container": "mpegts"}, [30, 90, 150, 210]),
        ("a.ts", {"lost": 3}, [100, 140, 180, 220]),
    ],
)
def test_trimmed_clips_and_transport_streams_give_what_is_shown(tmp_path, name, how, greys):
    found = open_frames(write_clip(tmp_path / name, **how), 8)
    assert [np.mean(frame) for frame in found] == pytest.approx(greys, abs=4)


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize(("flip", "axis"), [({}, ()), ({"hflip": True}, 1), ({"vflip": True}, 0)])
def test_a_clip_is_turned_and_mirrored_as_a_player_does(tmp_path, turns, flip, axis):
    write_clip(tmp_path / "a.mp4", [UPRIGHT], display={"degrees": 90 * turns, **flip})
    assert opened(tmp_path / "a.mp4") == pytest.approx(
        np.flip(np.rot90(UPRIGHT, turns), axis), abs=30
    )


def test_a_file_past_a_limit_is_not_decoded(tmp_path, monkeypatch):
    write_deep_png(tmp_path / "a.png", np.zeros((1, 1, 3)), shape=(50_000, 50_000, 3))
    with pytest.raises(InputError, match="100 million pixels"):
        open_frames(tmp_path / "a.png", 8)
    write_clip(tmp_path / "a.mp4")
    for limit, cause in (("MOST_FRAMES", "over 20 frames"), ("MOST_CLIP_PIXELS", "million pixels")):
        monkeypatch.setattr(frames, limit, 20)
        with pytest.raises(InputError, match=cause):
            open_frames(tmp_path / "a.mp4", 8)


def test_a_clip_gives_evenly_spaced_frames(tmp_path):
    greys = [np.mean(frame) for frame in open_frames(write_clip(tmp_path / "a.mp4"), 8)]
    assert greys == pytest.approx([30, 90, 150, 210], abs=5)
    (tmp_path / "b.mp4").write_text("#EXTM3U\na.mp4\n")
    with pytest.raises(InputError, match="damaged"):
        open_frames(tmp_path / "b.mp4", 8)


def test_a_bad_file_gets_its_cause(tmp_path, monkeypatch):
    Image.effect_noise((99, 99), 50).save(whole := tmp_path / "a.png")
    (tmp_path / "cut.png").write_bytes(whole.read_bytes()[:500])
    (tmp_path / "notes.jpg").write_text("no picture")
    for name, cause in (("cut.png", "damaged"), ("notes.jpg", "no picture"), ("x", "no such")):
        with pytest.raises(InputError, match=cause):
            open_frames(tmp_path / name, 8)
    monkeypatch.setattr(frames, "MOST_PIXELS", 9000)
    with pytest.raises(InputError, match="million pixels"):
        open_frames(whole, 8)
