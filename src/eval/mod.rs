//! The benchmark: tasks, providers, metrics, statistics and reports.

pub(crate) mod compare;
pub(crate) mod generate;
pub(crate) mod trial;
