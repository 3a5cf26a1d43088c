//! From findings to edits.
