//! Whether two runs really differ.
