"""The Python API, which every entry point calls."""
