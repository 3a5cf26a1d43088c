//! Whether a name or a parameter works, warns or raises.

use minicbor::{Decode, Encode};

use super::packing::is_default;

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub(crate) enum Status {
    #[default]
    #[n(0)]
    Present,
    /// The name exists only on some platforms, or with some optional packages or settings.
    #[n(1)]
    Uncertain,
    #[n(2)]
    Deprecated(#[n(0)] Notice),
    /// The name exists but only raises. With [`Trigger::Access`] it is as good as absent, but has
    /// advice.
    #[n(3)]
    Tombstone(#[n(0)] Notice),
}

impl Status {
    pub(crate) fn notice(&self) -> Option<&Notice> {
        match self {
            Self::Deprecated(notice) | Self::Tombstone(notice) => Some(notice),
            Self::Present | Self::Uncertain => None,
        }
    }
}

/// The details of a deprecation or a tombstone.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub(crate) struct Notice {
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) trigger: Trigger,
    /// The name that the library recommends, as the library spells it. That name may not exist.
    #[n(1)]
    pub(crate) replacement: Option<String>,
}

/// What makes a deprecated name warn, or a tombstone raise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub(crate) enum Trigger {
    /// Importing or naming it at this path. Other paths to the same object are unaffected.
    /// For a parameter, which can't be accessed, it stands for passing a true value.
    #[n(0)]
    Access,
    /// Calling the object, or anything reached through it, by any path.
    #[default]
    #[n(1)]
    Call,
}
