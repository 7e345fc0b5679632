"""The dashboard's own style sheets and pictures."""

import functools
import tomllib
from pathlib import Path
from typing import Any

import streamlit as st

ASSETS = Path(__file__).parent / "assets"


@functools.cache
def read_asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def read_config() -> dict[str, Any]:
    return tomllib.loads((ASSETS.parent / ".streamlit" / "config.toml").read_text(encoding="utf-8"))


def use_styles(*names: str) -> None:
    """Apply style sheets. ``st.html`` would load later than the page's text, which then jumps."""
    sheets = "".join(read_asset(f"{name}.css") for name in names)
    st.markdown(f"<style>{sheets}</style>", unsafe_allow_html=True)
