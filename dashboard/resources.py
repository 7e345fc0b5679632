"""Reads the dashboard's style sheets, pictures and HTML templates from ``assets``."""

import functools
import re
import tomllib
from pathlib import Path
from typing import Any

import streamlit as st
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

ASSETS = Path(__file__).parent / "assets"
TEMPLATES = Environment(
    loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def markdown_html(text: str) -> Markup:
    """Markdown as HTML, for the static site. Its texts use only bold type and code."""
    html = re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", str(escape(text)))
    return Markup(re.sub(r"`(.+?)`", r"<code>\1</code>", html))


TEMPLATES.filters["markdown"] = markdown_html


def render(macro: str, *arguments: object) -> str:
    """The HTML of a macro in ``assets/fragments.html``."""
    return str(getattr(TEMPLATES.get_template("fragments.html").module, macro)(*arguments))


@functools.cache
def read_asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def read_config() -> dict[str, Any]:
    return tomllib.loads((ASSETS.parent / ".streamlit" / "config.toml").read_text(encoding="utf-8"))


def use_styles(*names: str) -> None:
    """Apply style sheets. ``st.html`` would load later than the page's text, which then jumps."""
    sheets = "".join(read_asset(f"{name}.css") for name in names)
    st.markdown(f"<style>{sheets}</style>", unsafe_allow_html=True)
