//! The class that an expression has by its syntax alone, which no inference can get wrong.

use crate::syntax::Node;

/// As in `typing`: a string with nothing formatted into it.
pub(super) const LITERAL_STRING: &str = "LiteralString";

/// The classes that a literal, a display or a comprehension can have.
pub(super) const CLASSES: [&str; 11] = [
    "str",
    LITERAL_STRING,
    "bytes",
    "int",
    "float",
    "bool",
    "None",
    "list",
    "tuple",
    "set",
    "dict",
];

/// Whether it is written as a literal of one of these classes.
pub(super) fn is_literal(node: Node, classes: &[String]) -> bool {
    let Some(own) = class_of(node) else { return false };
    classes.iter().any(|class| class == own || class == "str" && own == LITERAL_STRING)
}

fn class_of(node: Node) -> Option<&'static str> {
    let node = node.unparenthesized();
    Some(match node.kind() {
        "string" | "concatenated_string" => string_class(node)?,
        "integer" | "float" if node.text().ends_with(['j', 'J']) => return None,
        "integer" => "int",
        "float" => "float",
        "unary_operator" => {
            class_of(node.field("argument")?).filter(|class| matches!(*class, "int" | "float"))?
        }
        "true" | "false" => "bool",
        "none" => "None",
        "list" | "list_comprehension" => "list",
        "tuple" => "tuple",
        "set" | "set_comprehension" => "set",
        "dictionary" | "dictionary_comprehension" => "dict",
        _ => return None,
    })
}

fn string_class(node: Node) -> Option<&'static str> {
    let prefix = node.text().split(['\'', '"']).next()?;
    if prefix.contains(['t', 'T']) {
        return None;
    }
    if prefix.contains(['b', 'B']) {
        return Some("bytes");
    }
    let has_fields = node.descendants().any(|part| part.kind() == "interpolation");
    Some(if has_fields { "str" } else { LITERAL_STRING })
}
