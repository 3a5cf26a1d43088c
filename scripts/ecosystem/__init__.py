"""The parts of ecosystem_check.py."""
