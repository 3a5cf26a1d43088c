//! The ways in which one file may refer to a name where the checker doesn't follow it.

use rustc_hash::FxHashMap;
use text_size::TextRange;

use super::expressions::{is_docstring, is_stored, last_name, member_of};
use super::names::NameIndex;
use super::reflection::{computed_modules, imports_main, is_reflective, lists_names};
use super::words::{normalized, words};
use crate::lifecycle::quirks;
use crate::syntax::{Argument, AttributeExpr, Node, NodeKind, Token};

/// The ends of the names of functions that look something up or replace it by a string.
const REFLECTIVE: [&str; 8] =
    ["attr", "attrgetter", "methodcaller", "patch", "object", "multiple", "spy", "_module"];

/// Those that read an attribute.
const READING: [&str; 4] = ["getattr", "hasattr", "attrgetter", "methodcaller"];

/// Those that import a module and read its attribute, by one dotted path.
const PATH_RESOLVERS: [&str; 3] = ["import_string", "locate", "resolve_name"];

/// The ends of the names of those that replace one.
const REPLACING: [&str; 7] =
    ["setattr", "__setattr__", "delattr", "patch", "object", "multiple", "spy"];

/// Joins the parts of a path inside one word, as in `estimator__depth`.
const NESTING: &str = "__";

/// How a file refers to a name. Some kinds are also recorded as a pair, under `owner.name`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MentionKind {
    /// As an attribute of any object. It is also recorded as a pair.
    Attribute,
    /// As an attribute of an object that no plain `import` statement names.
    Field,
    /// As an attribute of an imported module, anywhere but as the callee of a call.
    Passed,
    /// As an attribute that is set or deleted from outside its class. It is also recorded as a
    /// pair.
    Patched,
    /// As a name that is set on something imported, or that is patched or registered by a string.
    Replaced,
    /// As an imported name that is used as a value, and not only for its attributes.
    Value,
    /// As a class that is caught, compared, passed or asked for its subclasses.
    Tested,
    /// As a side of `is`, or as the value of a variable that is one.
    Identified,
    /// As a variable that is used but never bound, as after `exec` or `%run` of another file.
    Unbound,
    /// As a member that a class defines.
    Member,
    /// As a keyword of a call that makes no instance, or as a part of a keyword like `a__b`.
    Keyword,
    /// As a whole string, a part of a string like `a__b`, or a field of a format string.
    Text,
    /// As a word of a string without spaces, such as a path.
    Quoted,
    /// In a string or a keyword that is passed to `getattr`, `mock.patch` or the like.
    Reflected,
    /// As the last part of a `Reflected` string, which is what gets replaced or looked up.
    Target,
    /// As a part of a dotted path in a string. It is only recorded as a pair.
    Path,
    /// In a string that calls the name or takes an attribute of it, as a formula does.
    Code,
}

/// One imported name. It has no nodes, so it can outlive its file's tree.
pub(crate) struct ImportMention {
    /// The number of leading dots.
    pub(crate) level: usize,
    /// The module after `from`, or the whole name of a plain import.
    pub(crate) module: String,
    /// `None` for a plain import, and `*` for a star.
    pub(crate) name: Option<String>,
}

/// All mentions in one file.
#[derive(Default)]
pub(crate) struct Mentions {
    places: FxHashMap<(MentionKind, String), Vec<TextRange>>,
    pub(crate) imports: Vec<ImportMention>,
    /// Whether the file passes a computed name to `getattr` or the like.
    pub(crate) computes_names: bool,
    /// Whether it does so to read an attribute, or imports whichever module is run.
    pub(crate) computes_attributes: bool,
    /// Whether the file can get at its own variables by computed names.
    pub(crate) is_reflective: bool,
    /// Whether the file may go through all the names of a module.
    pub(crate) lists_names: bool,
    /// For each module that the file gets by a computed name, a part of its path if known.
    pub(crate) computed_modules: Vec<Option<String>>,
    /// Whether the file loads data or unpacks keywords for a method, and so may use names that it
    /// doesn't spell.
    pub(crate) has_unseen_keys: bool,
}

impl Mentions {
    pub(crate) fn read<'t>(root: Node<'t>, names: &NameIndex<'t>) -> Self {
        let mut mentions = Self {
            is_reflective: is_reflective(names),
            computes_attributes: imports_main(names),
            lists_names: lists_names(names),
            computed_modules: computed_modules(root, names),
            ..Self::default()
        };
        for node in root.descendants() {
            if let Some(name) = last_name(node)
                && name.starts_with(char::is_uppercase)
                && is_tested(node)
            {
                mentions.note(MentionKind::Tested, name, node);
            }
            match node.kind() {
                NodeKind::Attribute => _ = mentions.read_attribute(node, names),
                NodeKind::Call => _ = mentions.read_call(node, names),
                NodeKind::ComparisonOperator => mentions.read_comparison(node, names),
                NodeKind::Subscript if is_stored(node) => _ = mentions.read_stored_item(node),
                NodeKind::Decorator => _ = mentions.read_decorator(node, names),
                NodeKind::String if !node.parent().is_some_and(is_docstring) => {
                    mentions.read_string(node)
                }
                NodeKind::ImportStatement | NodeKind::ImportFromStatement => {
                    mentions.read_import(node)
                }
                _ => {}
            }
        }
        for import in &names.imports {
            // `module.__dict__` and `module.__name__` lead to all of its names.
            let is_owner = |used: &Node| {
                let member = used.parent().and_then(Node::attribute_name);
                member.is_some_and(|name| !name.text().starts_with("__"))
            };
            if let Some(&used) = names.uses(import.bound.text()).iter().find(|one| !is_owner(one)) {
                mentions.note(
                    MentionKind::Value,
                    import.full.rsplit('.').next().unwrap_or_default(),
                    used,
                );
            }
        }
        if names.star_modules.is_empty() {
            names.unbound().for_each(|used| mentions.note(MentionKind::Unbound, used.text(), used));
        }
        names.members().for_each(|name| mentions.note(MentionKind::Member, name.text(), name));
        mentions
    }

    pub(crate) fn places(&self, kind: MentionKind, name: &str) -> &[TextRange] {
        self.places.get(&(kind, name.to_owned())).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn has(&self, kind: MentionKind, name: &str) -> bool {
        !self.places(kind, name).is_empty()
    }

    /// Whether the file reads some `__name__`, and has a string or a method for this one.
    pub(crate) fn dispatches_on(&self, name: &str) -> bool {
        ["__name__", "__qualname__"].iter().any(|one| self.has(MentionKind::Attribute, one))
            && (self.has(MentionKind::Text, name)
                || self.has(MentionKind::Member, name)
                || self.has(MentionKind::Member, &format!("_{name}")))
    }

    fn note(&mut self, kind: MentionKind, name: &str, node: Node) {
        self.places.entry((kind, normalized(name).into())).or_default().push(node.range());
    }

    fn read_attribute(&mut self, node: Node, names: &NameIndex) -> Option<()> {
        let AttributeExpr { object, name } = node.as_attribute()?;
        let owner = last_name(object).unwrap_or_default();
        let pair = format!("{owner}.{}", name.text());
        self.note(MentionKind::Attribute, name.text(), name);
        self.note(MentionKind::Attribute, &pair, name);
        if names.imports.iter().all(|one| one.source.is_some() || one.bound.text() != owner) {
            self.note(MentionKind::Field, name.text(), name);
        } else if node.parent().is_some_and(|one| one.callee() != Some(node)) {
            self.note(MentionKind::Passed, name.text(), name);
        }
        if is_stored(node) && matches!(owner, "self" | "cls") {
            self.note(MentionKind::Member, name.text(), name);
        } else if is_stored(node) {
            self.note(MentionKind::Patched, name.text(), name);
            self.note(MentionKind::Patched, &pair, name);
            let root = *object.dotted_name()?.first()?;
            if root == "__builtins__" || names.imports.iter().any(|one| one.bound.text() == root) {
                self.note(MentionKind::Replaced, name.text(), name);
            }
        }
        Some(())
    }

    fn read_comparison<'t>(&mut self, comparison: Node<'t>, names: &NameIndex<'t>) {
        let is_identity = comparison.has_token(Token::Is) || comparison.has_token(Token::IsNot);
        if !is_identity || comparison.children().any(|side| side.kind() == NodeKind::None) {
            return;
        }
        for side in comparison.children().map(Node::unparenthesized) {
            let bindings = side.identifier().map(|name| names.bindings_at(name, side));
            let binders = bindings.into_iter().flatten().filter_map(Node::parent);
            let values = binders.filter_map(|one| one.parameter_default().or(one.bound_value()));
            for name in values.chain([side]).filter_map(|value| names.original_name(value)) {
                self.note(MentionKind::Identified, name, side);
            }
        }
    }

    /// `a.__dict__["b"] = c` and `vars(a)["b"] = c` set an attribute.
    fn read_stored_item(&mut self, item: Node) -> Option<()> {
        let (table, key) = (item.as_subscript()?.object, item.children().nth(1)?);
        if matches!(last_name(table.callee().unwrap_or(table))?, "__dict__" | "vars") {
            self.note(MentionKind::Replaced, &key.string_value()?, key);
        }
        Some(())
    }

    /// A function that is decorated with `register_...` may become a member under its own name.
    fn read_decorator(&mut self, decorator: Node, names: &NameIndex) -> Option<()> {
        let name = decorator.parent()?.undecorated().definition_name()?;
        if is_registrar(names.original_name(decorator.first_child()?)?) {
            self.note(MentionKind::Replaced, name.text(), name);
        }
        Some(())
    }

    fn read_call<'t>(&mut self, call: Node<'t>, names: &NameIndex<'t>) -> Option<()> {
        let (callee, arguments) = (names.original_name(call.callee()?)?, call.arguments());
        let keywords =
            || arguments.iter().filter_map(|one| Some(one.whole().as_keyword_argument()?.name));
        for keyword in keywords() {
            if keyword.text().contains(NESTING) || !callee.starts_with(char::is_uppercase) {
                keyword
                    .text()
                    .split(NESTING)
                    .for_each(|one| self.note(MentionKind::Keyword, one, keyword));
            }
        }
        let is_method = call.callee()?.kind() == NodeKind::Attribute
            && !callee.starts_with(char::is_uppercase)
            && callee != "__init__";
        self.has_unseen_keys |= callee.ends_with("load")
            || callee.ends_with("loads")
            || is_method && arguments.iter().any(|one| matches!(one, Argument::DoubleStar(_)));
        if is_registrar(callee) || REPLACING.iter().any(|end| callee.ends_with(end)) {
            for value in arguments.iter().take(2).map(|one| one.value()) {
                for text in possible_strings(value, names) {
                    self.note(MentionKind::Replaced, text.rsplit('.').next()?, value);
                }
            }
        }
        if callee == "multiple" {
            keywords().for_each(|one| self.note(MentionKind::Replaced, one.text(), one));
        }
        let is_spelled = arguments.first().is_none_or(|one| one.value().string_value().is_some());
        self.computes_attributes |= PATH_RESOLVERS.contains(&callee) && !is_spelled;
        if !REFLECTIVE.iter().any(|end| callee.ends_with(end)) {
            return Some(());
        }
        let values = arguments.iter().take(2).map(|one| one.value());
        let strings = Vec::from_iter(values.filter(|one| one.kind() == NodeKind::String));
        let is_computed =
            !arguments.is_empty() && strings.iter().all(|one| one.string_value().is_none());
        self.computes_names |= is_computed;
        self.computes_attributes |= is_computed && READING.contains(&callee);
        for string in strings {
            let parts = Vec::from_iter(contents(string).flat_map(|text| text.split('.')));
            parts.iter().for_each(|part| self.note(MentionKind::Reflected, part, string));
            self.note(MentionKind::Target, parts.last().unwrap_or(&""), string);
        }
        for keyword in keywords() {
            self.note(MentionKind::Reflected, keyword.text(), keyword);
        }
        Some(())
    }

    fn read_string(&mut self, string: Node) {
        for text in contents(string) {
            let words = words(text);
            if let [only] = words[..] {
                only.split(NESTING).for_each(|part| self.note(MentionKind::Text, part, string));
            }
            let is_one_token = !text.contains(' ');
            for (at, word) in words.iter().enumerate().filter(|(_, word)| is_name(word)) {
                if is_one_token {
                    self.note(MentionKind::Quoted, word, string);
                }
                // These are the fields of format strings: `%(name)s`, `{name}`, `{0.name}` and
                // `{0[name]}`.
                if matches!(words[..at], [.., "%", "("] | [.., "{"] | [.., "{", _, "." | "["]) {
                    self.note(MentionKind::Text, word, string);
                }
                match words[at + 1..] {
                    [".", next, ..] if is_name(next) => {
                        self.note(MentionKind::Path, &format!("{word}.{next}"), string);
                        self.note(MentionKind::Code, word, string);
                    }
                    // The rest of the path is computed, as in `"module." + name`.
                    ["." | ":"] | ["." | ":", "%" | "{", ..] if is_one_token => {
                        self.note(MentionKind::Target, word, string)
                    }
                    ["(", ..] => self.note(MentionKind::Code, word, string),
                    _ => {}
                }
            }
        }
    }

    fn read_import(&mut self, statement: Node) {
        let Some(from) = statement.as_from_import() else {
            for imported in statement.imported_names() {
                self.imports.push(ImportMention {
                    level: 0,
                    module: imported.name.module_name(),
                    name: None,
                });
            }
            return;
        };
        let (level, module) = (from.level, from.module.map(Node::module_name).unwrap_or_default());
        let names = from.names.iter().map(|one| normalized(&one.name.module_name()).into_owned());
        let names = names.chain(from.is_star.then(|| "*".to_owned()));
        for name in names {
            self.imports.push(ImportMention { level, module: module.clone(), name: Some(name) });
        }
    }
}

/// Whether code here may ask if an object has this class, or if another class is this one.
fn is_tested(class: Node) -> bool {
    let is_group = |one: &Node| {
        matches!(
            one.kind(),
            NodeKind::Tuple | NodeKind::ParenthesizedExpression | NodeKind::BinaryOperator
        )
    };
    class.ancestors().find(|one| !is_group(one)).is_some_and(|around| match around.kind() {
        NodeKind::ArgumentList => around.parent().is_some_and(|one| one.kind() == NodeKind::Call),
        NodeKind::Attribute => member_of(class) == Some("__subclasses__"),
        kind => matches!(
            kind,
            NodeKind::ExceptClause | NodeKind::AsPattern | NodeKind::ComparisonOperator
        ),
    })
}

fn is_registrar(function: &str) -> bool {
    function.starts_with("register_") || quirks().registrars.contains_key(function)
}

/// The text of a string, or of each one that a variable is set to or loops over.
fn possible_strings<'t>(value: Node<'t>, names: &NameIndex<'t>) -> Vec<String> {
    let Some(variable) = value.identifier() else { return Vec::from_iter(value.string_value()) };
    let given = names.bindings_at(variable, value).into_iter().filter_map(|bound| {
        let binder = bound.parent()?;
        binder.as_for().map(|one| one.iterable).or(binder.bound_value())
    });
    let items = given.flat_map(|one| [one].into_iter().chain(one.children()));
    items.filter_map(Node::string_value).collect()
}

/// The literal parts of a string.
fn contents(string: Node<'_>) -> impl Iterator<Item = &str> {
    string.children().filter(|part| part.kind() == NodeKind::StringContent).map(Node::text)
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
}
