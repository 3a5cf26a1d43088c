//! Fresh tasks from docstrings, from code and from Stack Exchange.
