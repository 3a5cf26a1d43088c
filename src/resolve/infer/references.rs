//! What the checked file refers to, for rewriting it.
