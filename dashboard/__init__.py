"""The Streamlit dashboard. Its pages only arrange what ``pucore`` computes.

``launcher.py`` is the command. It starts ``server.py``, which runs ``app.py`` for each visitor,
and that shows one of the pages in ``views``. The other files here are what the pages share, such
as charts, links, state and caches. ``assets`` holds the scripts and styles that run in the
browser, and ``static_site`` exports pages that need no server.
"""
