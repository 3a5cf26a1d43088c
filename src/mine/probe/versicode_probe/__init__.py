"""Imports one release of a library and reports what is really there.

It runs under the release's own Python, so it keeps to Python 3.7 and the standard library.
"""
