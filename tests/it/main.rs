//! Tests that run the real binary. They are one crate, since each crate costs a link.

mod all_or_nothing;
mod api;
#[cfg(unix)]
mod audit;
mod bad_input;
#[cfg(unix)]
mod build;
mod bundle;
mod cache;
mod check;
mod compare;
#[cfg(unix)]
mod dependencies;
mod dynamic_names;
mod editor;
mod eval;
mod explain;
mod features;
mod fix_cases;
mod fixes;
mod formats;
mod generate;
#[cfg(unix)]
mod histories;
mod installed;
mod layers;
mod layouts;
mod logging;
mod markdown;
mod migrate;
mod origins;
mod pins;
mod project;
mod providers;
mod python;
mod python_move;
mod rule_grades;
mod server;
mod specifications;
mod survival;
#[cfg(unix)]
mod sync;
mod sync_editor;
mod sync_sdist;
mod trial;
mod upgrade;
mod whole_project;
