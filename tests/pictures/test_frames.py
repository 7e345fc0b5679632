import numpy as np
import pytest
from PIL import Image

from pucore import InputError
from pucore.pictures import frames
from pucore.pictures.frames import open_frames


def opened(path):
    return np.asarray(open_frames(path, 8)[0])


def test_a_photo_is_turned_upright(tmp_path):
    upright = np.zeros((40, 20, 3), np.uint8)
    upright[:20] = 255
    (exif := Image.Exif())[0x0112] = 6  # the camera was turned, so it is stored on its side
    Image.fromarray(np.rot90(upright)).save(tmp_path / "a.jpg", exif=exif)
    assert opened(tmp_path / "a.jpg") == pytest.approx(upright, abs=30)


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


def test_a_clip_gives_evenly_spaced_frames(tmp_path):
    av = pytest.importorskip("av")
    with av.open(tmp_path / "a.mp4", "w") as clip:
        stream = clip.add_stream("mpeg4", 10, width=32, height=32)
        for grey in range(0, 240, 10):
            frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), grey, np.uint8), "rgb24")
            clip.mux(stream.encode(frame))
        clip.mux(stream.encode())
    greys = [np.mean(frame) for frame in open_frames(tmp_path / "a.mp4", 8)]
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
