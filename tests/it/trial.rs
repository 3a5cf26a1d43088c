//! Tests of trial.
