//! Fixes and migrations of documents and their pins.
