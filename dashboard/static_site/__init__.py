"""Exports the lessons or a scene as a static site, in which every setting is computed beforehand.

``lessons.py`` and ``scene.py`` describe the pages, and ``files.py`` writes them. In the browser
they are run by ``assets/static_site.js``.
"""
