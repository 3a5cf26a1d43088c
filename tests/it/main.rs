//! Tests that run the real binary. They are one crate, since each crate costs a link.

mod api;
#[cfg(unix)]
mod build;
mod bundle;
mod check;
mod editor;
mod installed;
mod markdown;
mod project;
mod server;
#[cfg(unix)]
mod sync;
