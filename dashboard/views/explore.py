"""The Explore page."""

import streamlit as st

from dashboard.charts import show_chart


def show() -> None:
    st.title("Explore")
    k = st.slider("k", 0, 10)
    show_chart({"data": [{"y": [1, k, 2]}]}, "first")
