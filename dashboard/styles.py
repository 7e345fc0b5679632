"""The dashboard's own style sheets and pictures."""

import functools
from pathlib import Path

import streamlit as st

ASSETS = Path(__file__).parent / "assets"


@functools.cache
def read_asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def use_styles(*names: str) -> None:
    """Apply style sheets. ``st.html`` would load later than the page's text, which then jumps."""
    sheets = "".join(read_asset(f"{name}.css") for name in names)
    st.markdown(f"<style>{sheets}</style>", unsafe_allow_html=True)
