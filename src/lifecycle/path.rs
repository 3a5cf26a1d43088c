//! Addresses of modules and of the names in them.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use minicbor::{Decode, Decoder, Encode, Encoder, decode, encode};
use serde::{Deserialize, Serialize};

/// `package.module` for a module, `package.module:Class.member` for a name in one.
///
/// The colon keeps a submodule apart from a function of the same name in its package.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct ApiPath(Arc<str>);

impl ApiPath {
    pub(crate) fn new(text: impl Into<Arc<str>>) -> Self {
        Self(text.into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_module(&self) -> bool {
        !self.0.contains(':')
    }

    /// A name in this module, or a member of this class.
    pub(crate) fn child(&self, name: &str) -> Self {
        let separator = if self.is_module() { ":" } else { "." };
        Self::new([self.as_str(), separator, name].concat())
    }

    pub(crate) fn submodule(&self, name: &str) -> Self {
        Self::new([self.as_str(), ".", name].concat())
    }

    /// The class, module or package that holds this.
    pub(crate) fn parent(&self) -> Option<Self> {
        self.0.rfind([':', '.']).map(|end| Self::new(&self.0[..end]))
    }

    pub(crate) fn name(&self) -> &str {
        self.0.rsplit([':', '.']).next().unwrap_or_default()
    }

    pub(crate) fn module(&self) -> &str {
        &self.0[..memchr::memchr(b':', self.0.as_bytes()).unwrap_or(self.0.len())]
    }

    /// The part after the module: `Class.member`. Empty for a module.
    pub(crate) fn qualified_name(&self) -> &str {
        self.0.split_once(':').map_or("", |(_, name)| name)
    }

    pub(crate) fn top_level(&self) -> &str {
        self.0.split([':', '.']).next().unwrap_or_default()
    }

    pub(crate) fn is_private(&self) -> bool {
        let is_private = |part: &str| part.starts_with('_') && !part.ends_with("__");
        self.0.split([':', '.']).any(is_private)
    }

    /// The path as Python code spells it, with dots only.
    pub(crate) fn dotted(&self) -> String {
        self.0.replace(':', ".")
    }
}

impl Borrow<str> for ApiPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for ApiPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl<C> Encode<C> for ApiPath {
    fn encode<W: encode::Write>(
        &self,
        encoder: &mut Encoder<W>,
        context: &mut C,
    ) -> Result<(), encode::Error<W::Error>> {
        self.as_str().encode(encoder, context)
    }
}

impl<C> Decode<'_, C> for ApiPath {
    fn decode(decoder: &mut Decoder, _: &mut C) -> Result<Self, decode::Error> {
        decoder.str().map(Self::new)
    }
}
