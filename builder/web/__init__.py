"""The HTTP API, a thin layer on the Python API, and the console, a static page that uses nothing but that API."""
