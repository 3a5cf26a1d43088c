"""The parts of verify_migrations.py."""
