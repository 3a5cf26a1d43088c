//! The ways in which a use can fail, as far as an `except` clause can tell them apart.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Failures: u8 {
        const MODULE = 1;
        /// `from module import name`, where the module exists.
        const IMPORT = 1 << 1;
        const ATTRIBUTE = 1 << 2;
        /// A name that a star import doesn't bind.
        const NAME = 1 << 3;
        const CALL = 1 << 4;
        const VALUE = 1 << 5;
        const WARNING = 1 << 6;

        const ANY_IMPORT = Self::MODULE.bits() | Self::IMPORT.bits();
        const ERROR = Self::WARNING.bits() - 1;
    }
}
