"""Retakes the pictures in docs/images from the running dashboard."""

import argparse
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from PIL import Image
from playwright.sync_api import Page

from benchmarks.serving import chromium, running, settle

FOLDER = Path(__file__).parents[1] / "docs" / "images"
_DRAWING = "strategy=drawn&regions=2.2_-0.4_4.6_-1_5.2_1.2_3.8_2.6_2_1.6"
_PAINTING = "strokes=1_0_3_2_2.4_3_0_2_-2.4_0_-3&strokes=0_-2_3_-1_0_-2_-3&strokes=0_-4_0"
_MIRRORED = "/?strategy=boundary&pi=0.95&separation=3"
_DRAGS = {
    "κ": (0.34, 0.26, 0.19, 0.14, 0.1, 0.07, 0.05, 0.02, 0.05, 0.07, 0.1, 0.14, 0.19, 0.26, 0.34),
    "Separation": (0.54, 0.5, 0.46, 0.42, 0.39, 0.35, 0.31, 0.27, 0.24),
}
_SCROLL = "h => { h.style.scrollMarginTop = '5rem'; h.scrollIntoView() }"
_DRAW = ("Check against the truth", "Check a sample", "Draw them")


@dataclass(frozen=True)
class Shot:
    """Open ``path``, press ``buttons``, scroll to ``heading``, and keep ``height`` pixels."""

    path: str
    height: int
    buttons: tuple[str, ...] = ()
    heading: str | None = None
    theme: Literal["light", "dark"] = "light"


SHOTS = {
    "drag": Shot("/", 720),
    "mirrored": Shot(_MIRRORED, 700),
    "mended": Shot(_MIRRORED, 700, ("Check 20 random points",)),
    "draw": Shot(f"/?tab=draw&{_DRAWING}", 685, theme="dark"),
    "painted": Shot(f"/?shape=painted&kappa=3&{_PAINTING}", 820),
    "learner": Shot("/?tab=learn&answer=0.6_3_-0.5_-3&spent=2.5_-1&revealed=1", 600),
    "lessons": Shot("/lessons?lesson=3&kappa=6", 720),
    "presenter": Shot("/?present=1&kappa=6&variance=4&methods=naive&methods=lbe-lf", 645),
    "story": Shot(
        "/your-data", 810, ("Check against the truth", "each method's calls"), "What is labeled"
    ),
    "galleries": Shot("/your-data", 475, ("See it in pictures",), "The evidence"),
    "ranking": Shot("/your-data", 820, ("Find the undiagnosed",)),
    "checking": Shot("/your-data", 655, _DRAW),
    "screening": Shot("/your-data", 710, ("Watch a screening", "Let the truth")),
    "your-data": Shot("/your-data", 585, (*_DRAW, "Let the truth", "Measure with")),
    "audit": Shot(
        "/your-data", 1520, ("Audit a model", *_DRAW[1:], "Let the truth", "Measure"), "The audit"
    ),
}


def record_drags(page: Page, file: Path) -> None:
    """Drag κ and then the separation, and save the screen at each step as an animation."""
    frames = []
    for name, shares in _DRAGS.items():
        box: Any = page.get_by_role("slider", name=name).bounding_box()
        for step, share in enumerate(shares):
            page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            if step == 0:
                page.mouse.down()
            page.wait_for_selector(".pu-frames[aria-busy=false]")
            shot = page.screenshot(clip={"x": 16, "y": 56, "width": 1248, "height": 600})
            frames.append(Image.open(io.BytesIO(shot)).convert("RGB").resize((936, 450)))
        page.mouse.up()
    pauses = [900, *[160] * (len(frames) - 2), 2000]
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=pauses, loop=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {', '.join(SHOTS)}")
    names = parser.parse_args().names or list(SHOTS)
    if unknown := set(names) - set(SHOTS):
        parser.error(f"no such picture: {', '.join(sorted(unknown))}")
    FOLDER.mkdir(exist_ok=True)
    with running() as server, chromium() as browser:
        for name in names:
            shot = SHOTS[name]
            page = browser.new_page(
                viewport={"width": 1280, "height": max(820, shot.height)}, color_scheme=shot.theme
            )
            page.goto(server.url + shot.path)
            settle(page)
            for button in shot.buttons:
                fold = page.locator("summary", has_text=button)
                page.get_by_role("button", name=button).or_(fold).click()
                settle(page)
            if shot.heading:
                page.get_by_role("heading", name=shot.heading).evaluate(_SCROLL)
                settle(page)
            if name == "drag":
                record_drags(page, FOLDER / "drag.webp")
                page.close()
                continue
            image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            image = image.crop((0, 0, image.width, shot.height))
            page.close()
            file = FOLDER / f"{name}.png"
            image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2000).save(file, optimize=True)
            print(f"{file.name}: {file.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
