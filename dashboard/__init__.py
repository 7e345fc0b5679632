"""The Streamlit dashboard. Pages arrange what ``pucore`` computes."""
