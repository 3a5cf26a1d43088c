//! What the fuzz targets and the benches call. It is no part of the public API.

pub mod fuzz;
