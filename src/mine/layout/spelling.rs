//! The names that a file spells. Code can't add a name that it neither spells nor computes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::mine::messages::is_identifier;
use crate::syntax::{Node, NodeKind, Tree};

/// The C strings that are a name, and the last parts of those that are a dotted name.
pub(super) fn names_in_binary(binary: &[u8]) -> BTreeSet<String> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\x00(?:\w+\.)*_?[A-Za-z]\w{0,79}\b").expect("the pattern is valid")
    });
    let whole = STRING.find_iter(binary).filter(|found| binary.get(found.end()) == Some(&0));
    let names = whole.filter_map(|found| found.as_bytes()[1..].rsplit(|&byte| byte == b'.').next());
    // `_Z` starts a C++ symbol.
    let names = names.filter(|name| !name.starts_with(b"_Z"));
    names.map(|name| String::from_utf8_lossy(name).into_owned()).collect()
}

#[derive(Default)]
pub(super) struct SourceSpelling {
    /// The string constants that are a name.
    pub(super) strings: BTreeSet<String>,
    /// The attributes that are set outside functions. `module.a.b = 1` gives `["a", "b"]`.
    pub(super) stores: Vec<Vec<String>>,
}

impl SourceSpelling {
    pub(super) fn of(tree: &Tree) -> Self {
        let mut spelling = Self::default();
        for node in tree.root().descendants() {
            if node.kind() == NodeKind::String {
                spelling.strings.extend(node.string_value().filter(|text| is_identifier(text)));
            } else if let Some(store) = store(node)
                && !node.ancestors().any(|outer| outer.kind() == NodeKind::FunctionDefinition)
            {
                spelling.stores.push(store);
            }
        }
        spelling
    }
}

fn store(node: Node) -> Option<Vec<String>> {
    let after_first = |object: Node| {
        Some(object.dotted_name()?.into_iter().skip(1).map(str::to_owned).collect::<Vec<_>>())
    };
    match node.kind() {
        NodeKind::Assignment => after_first(node.bound_target()?).filter(|path| !path.is_empty()),
        NodeKind::Call if node.callee()?.text() == "setattr" => {
            let [object, name, ..] = node.arguments()[..] else { return None };
            let mut path = after_first(object.value()).unwrap_or_default();
            path.push(name.value().string_value()?);
            Some(path)
        }
        _ => None,
    }
}
