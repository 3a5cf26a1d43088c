//! What the code at a position refers to.
