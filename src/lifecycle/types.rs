//! The types of values that libraries hand to their users.

use std::fmt;

use minicbor::{Decode, Encode};

use super::ApiPath;
use super::packing::nested;

/// As much of a type as finding a receiver's class needs.
///
/// A path may name an alias, or a class of another library: follow it before use.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(flat)]
pub(crate) enum Type {
    #[default]
    #[n(0)]
    Unknown,
    #[n(1)]
    None,
    /// An instance of this class or of a subclass. Built-in classes are in `builtins`.
    #[n(2)]
    Instance(#[n(0)] ApiPath),
    /// An instance of the receiver's own class: `Self`.
    #[n(3)]
    Receiver,
    /// The class of the inner type itself: `type[T]`.
    #[n(4)]
    Class(#[cbor(n(0), decode_with = "nested")] Box<Type>),
    /// Whatever was passed for the named parameter: `def f(x: T) -> T`.
    #[n(5)]
    Argument(#[n(0)] String),
    /// An instance of the class that was passed for the named parameter: `def f(x: type[T]) -> T`.
    #[n(6)]
    InstanceOfArgument(#[n(0)] String),
    #[n(7)]
    Union(#[cbor(n(0), decode_with = "nested")] Vec<Type>),
    #[n(8)]
    Tuple(#[cbor(n(0), decode_with = "nested")] Vec<Type>),
    /// A list, array or other sequence: iterating or indexing by an integer gives the inner type.
    #[n(9)]
    Sequence(#[cbor(n(0), decode_with = "nested")] Box<Type>),
    /// Iterating, with `for` or `async for`, gives the inner type.
    #[n(10)]
    Iterable(#[cbor(n(0), decode_with = "nested")] Box<Type>),
    /// Indexing gives the inner type.
    #[n(11)]
    Mapping(#[cbor(n(0), decode_with = "nested")] Box<Type>),
    #[n(12)]
    Awaitable(#[cbor(n(0), decode_with = "nested")] Box<Type>),
    /// `with` or `async with` binds the inner type.
    #[n(13)]
    ContextManager(#[cbor(n(0), decode_with = "nested")] Box<Type>),
    /// Calling gives the inner type.
    #[n(14)]
    Callable(#[cbor(n(0), decode_with = "nested")] Box<Type>),
    #[n(15)]
    Literal(#[n(0)] Literal),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(flat)]
pub(crate) enum Literal {
    #[n(0)]
    None,
    #[n(1)]
    Bool(#[n(0)] bool),
    #[n(2)]
    Int(#[n(0)] i64),
    #[n(3)]
    Str(#[n(0)] String),
}

impl Literal {
    pub(crate) fn is_truthy(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(value) => *value,
            Self::Int(number) => *number != 0,
            Self::Str(text) => !text.is_empty(),
        }
    }
}

/// The literal as Python code. A string has Rust's escapes.
impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str("None"),
            Self::Bool(true) => out.write_str("True"),
            Self::Bool(false) => out.write_str("False"),
            Self::Int(number) => write!(out, "{number}"),
            Self::Str(text) => write!(out, "{text:?}"),
        }
    }
}

impl Type {
    pub(crate) fn builtin(name: &str) -> Self {
        Self::Instance(ApiPath::new("builtins").child(name))
    }

    /// Joins the types into a flat union. One unknown member makes the whole unknown.
    pub(crate) fn union(members: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for member in members {
            match member {
                Self::Unknown => return Self::Unknown,
                Self::Union(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        flat.sort();
        flat.dedup();
        match flat.len() {
            0 => Self::Unknown,
            1 => flat.remove(0),
            _ => Self::Union(flat),
        }
    }

    /// The alternatives of a union, or else this type alone.
    pub(crate) fn alternatives(&self) -> &[Self] {
        match self {
            Self::Union(members) => members,
            other => std::slice::from_ref(other),
        }
    }

    /// Calls `visit` on this type and every type inside it, innermost first.
    pub(crate) fn rewrite(&mut self, visit: &mut impl FnMut(&mut Self)) {
        match self {
            Self::Union(members) => {
                members.iter_mut().for_each(|member| member.rewrite(visit));
                *self = Self::union(std::mem::take(members));
            }
            Self::Tuple(items) => items.iter_mut().for_each(|item| item.rewrite(visit)),
            Self::Class(inner)
            | Self::Sequence(inner)
            | Self::Iterable(inner)
            | Self::Mapping(inner)
            | Self::Awaitable(inner)
            | Self::ContextManager(inner)
            | Self::Callable(inner) => inner.rewrite(visit),
            _ => {}
        }
        visit(self);
    }
}
