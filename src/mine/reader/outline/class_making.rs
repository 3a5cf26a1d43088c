//! A metaclass's `__new__` that has its base make the class, from the bases that it was given.

use super::scan::BodyScan;
use super::{Expr, ListedKeys, ObjectUsage, Slot};
use crate::syntax::{Argument, Node, NodeKind};

/// The ways in which the base's `__new__` is spelled.
const MAKERS: [&str; 4] =
    ["super.__new__", "type.__new__", "ABCMeta.__new__", "abc.ABCMeta.__new__"];

pub(in crate::mine::reader) struct ClassMaking {
    /// What `__new__` does to the dictionary of the class's body.
    pub(in crate::mine::reader) namespace: ObjectUsage,
    /// What `__new__` does to each variable that holds the class.
    pub(in crate::mine::reader) classes: Vec<ObjectUsage>,
    /// The lists for whose items `__new__` adds members. `namespace` leaves them out.
    pub(in crate::mine::reader) listed: Vec<ListedKeys>,
    /// The methods that `__new__` decorates, each with the decorator. `namespace` leaves them out.
    pub(in crate::mine::reader) wrapped: Vec<(String, String)>,
}

impl ClassMaking {
    /// Returns `None` if the method may return anything but a class that its base made.
    pub(super) fn of(function: Node, scan: &BodyScan) -> Option<Self> {
        let parameters: Vec<_> = function.parameters().iter().map(|p| p.name.text()).collect();
        let [meta, _, bases, namespace, ..] = parameters[..] else { return None };
        if [meta, bases, namespace].iter().any(|name| scan.locals.contains_key(name))
            || scan.returned.is_empty()
        {
            return None;
        }
        let mut names = vec![namespace];
        for returned in &scan.returned {
            let mut value = (*returned)?;
            if let Some(variable) = value.identifier() {
                value = (*scan.locals.get(variable)?)?;
                names.extend(Some(variable).filter(|variable| !names.contains(variable)));
                // In `a = b = make()`, the class has a second name.
                if value.parent()?.parent()?.kind() == NodeKind::Assignment {
                    return None;
                }
            }
            let arguments = value.arguments();
            let passes = |at: usize, name: &str| matches!(arguments.get(at), Some(Argument::Positional(one)) if one.text() == name);
            let is_usual = passes(0, meta) && passes(2, bases) && passes(3, namespace);
            if !is_usual || !is_maker(&Expr::of(value.callee()?)) {
                return None;
            }
        }
        let mut classes = ObjectUsage::of(function.body()?, &names, &scan.inner_functions);
        for (callee, _) in classes.iter_mut().flat_map(|usage| &mut usage.passed_to) {
            // The linker knows a method's receiver by its usual name.
            callee.replace_names(&|name| {
                Some(Expr::Name(format!("cls.{}", name.strip_prefix(meta)?.strip_prefix('.')?)))
            });
        }
        let wrapped = function.descendants().filter_map(|node| wrapping(node, namespace));
        let mut wrapped: Vec<_> = wrapped.collect();
        let mut namespace = classes.remove(0);
        wrapped.retain(|(name, _)| namespace.keys.iter().filter(|key| *key == name).count() == 1);
        namespace.keys.retain(|key| wrapped.iter().all(|(name, _)| name != key));
        let listed = std::mem::take(&mut namespace.listed_keys);
        namespace
            .passed_to
            .retain(|(callee, slot)| !is_maker(callee) || *slot != Slot::Position(3));
        Some(Self { namespace, classes, listed, wrapped })
    }
}

/// The key and the decorator of `namespace["key"] = decorator(namespace["key"])`.
fn wrapping(statement: Node, namespace: &str) -> Option<(String, String)> {
    let assignment = statement.as_assignment()?;
    let (item, call) = (assignment.target.as_subscript()?, assignment.value?);
    let [argument] = call.arguments()[..] else { return None };
    if item.object.text() != namespace || argument.whole().text() != assignment.target.text() {
        return None;
    }
    Some((item.index.string_value()?, call.callee()?.dotted_name()?.join(".")))
}

fn is_maker(callee: &Expr) -> bool {
    callee.as_name().is_some_and(|name| MAKERS.contains(&name))
}
