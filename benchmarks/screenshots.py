"""Retakes the pictures in docs/images from the running dashboard."""

import argparse
import io
from pathlib import Path
from typing import Literal

from PIL import Image

from benchmarks.serving import chromium, running, settle

FOLDER = Path(__file__).parents[1] / "docs" / "images"
_DRAWING = "strategy=drawn&regions=2.2_-0.4_4.6_-1_5.2_1.2_3.8_2.6_2_1.6"
_BEGIN = ("Check against the truth", "Check a sample", "Draw them", "Let the truth")
_BUTTONS = {"your-data": (*_BEGIN, "Measure with"), "checking": (*_BEGIN, "Draw them")}
# The address and the theme.
SHOTS: dict[str, tuple[str, Literal["light", "dark"]]] = {
    "explore": ("/", "light"),
    "draw": (f"/?tab=draw&{_DRAWING}", "dark"),
    "your-data": ("/your-data", "light"),
    "checking": ("/your-data", "light"),
    "lessons": ("/lessons?lesson=3&kappa=6", "light"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {', '.join(SHOTS)}")
    names = parser.parse_args().names or list(SHOTS)
    if unknown := set(names) - set(SHOTS):
        parser.error(f"no such picture: {', '.join(sorted(unknown))}")
    FOLDER.mkdir(exist_ok=True)
    with running() as server, chromium() as browser:
        for name in names:
            path, theme = SHOTS[name]
            page = browser.new_page(viewport={"width": 1280, "height": 820}, color_scheme=theme)
            page.goto(server.url + path)
            settle(page)
            for button in _BUTTONS.get(name, ()):
                page.get_by_role("button", name=button).click()
                settle(page)
            image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            page.close()
            file = FOLDER / f"{name}.png"
            image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2000).save(file, optimize=True)
            print(f"{file.name}: {file.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
