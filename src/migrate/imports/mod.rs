//! Spells full names through a file's imports, and keeps those imports in order.
//!
//! [`spell`] turns `numpy.prod` into `np.prod`, and adds an import where the file has none that
//! serves. [`Tidier`] runs after the fixes, and removes or merges the imports that they leave.

mod placement;
mod shadowing;
mod spelling;
mod statements;
mod tidying;

pub(crate) use shadowing::{check_star_imports, doubt_of_builtin, is_free};
pub(crate) use spelling::{module_of, spell};
pub(crate) use statements::{add_item, change_items, insert_after, own_comment};
pub(crate) use tidying::Tidier;
