"""The dashboard's pages: one folder for each, whose ``__init__.py`` has the function ``show``.

``dashboard/pages.py`` lists them, and imports each when it is first opened.
"""
