//! Tests that run the real binary. They are one crate, since each crate costs a link.

mod check;
mod editor;
mod markdown;
mod project;
mod server;
