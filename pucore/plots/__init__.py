"""Pictures of results. Nothing here knows about Streamlit.

A picture of the plane is a ``Panel``, which ``layers.py`` defines as plain data. ``plane.py``
builds the panels of a scene, and ``table_panels.py`` those of a user's table. ``canvas.py`` then
prepares them for a web page, and ``panels.py`` draws them with Plotly for a file or a notebook.
``two_columns.py`` fits any methods to two columns, and draws them in a table's panels.
Every other chart is a Plotly figure, made by the file that is named after its subject.
"""
