//! Coding agents on repository tasks.
