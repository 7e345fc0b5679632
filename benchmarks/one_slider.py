"""The floor for every timing of the dashboard: a Streamlit app with one slider and nothing else."""

import streamlit as st

st.text(st.slider("κ", 0.0, 30.0, 10.0, 0.5))  # the echo shows that the server has answered
