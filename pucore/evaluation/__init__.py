"""Only forwards the imports that were released. pucore itself never imports from here."""
