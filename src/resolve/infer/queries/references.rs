//! What the expressions of the checked file refer to, for the layers that rewrite or describe them.

use std::rc::Rc;

use text_size::TextRange;

use crate::lifecycle::{ApiPath, Symbols, stdlib};
use crate::resolve::access::ClassOrigin;
use crate::resolve::infer::guards::filter::GuardFilter;
use crate::resolve::infer::value::Value;
use crate::resolve::infer::values::attributes::{MemberLookup, without_sequences};
use crate::resolve::summary::{Term, TermId, UseRole};
use crate::resolve::{Access, Evaluator};

/// No module or class is nested more deeply.
const MAX_NAME_PARTS: usize = 20;

impl<'w> Evaluator<'w> {
    /// The ways in which the expression at `range` looks a name up in a library: one for each class
    /// that its receiver may have. The name need not exist.
    pub(crate) fn accesses_at(&mut self, range: TextRange) -> Vec<Rc<Access>> {
        self.term_at(range).map_or_else(Vec::new, |term| self.accesses_of(term))
    }

    /// Each name in the checked file that is looked up in a library, in the order of evaluation.
    pub(crate) fn references(&mut self) -> Vec<(TextRange, Rc<Access>)> {
        let uses = self.world.context.file().summary.uses.iter();
        uses.filter(|used| matches!(used.role, UseRole::Read | UseRole::Callee))
            .filter_map(|used| {
                self.refuel();
                Some((used.range, self.accesses_of(used.term).into_iter().next()?))
            })
            .collect()
    }

    /// The full name, such as `numpy.linalg.norm`, that the expression reaches through imports. It
    /// need not exist.
    pub(crate) fn dotted_name(&mut self, range: TextRange) -> Option<String> {
        let file = self.world.context.file();
        let (mut term, mut parts) = (self.term_at(range)?, Vec::new());
        let root = loop {
            match (file.summary.underlying(term), self.value(file, term)) {
                _ if parts.len() > MAX_NAME_PARTS => return None,
                (_, Value::Module(module)) => break module.spelled,
                (Term::Import { .. } | Term::Builtin(_), Value::External(dotted)) => break dotted,
                (
                    Term::Attribute { object: owner, name }
                    | Term::Imported { module: owner, name }
                    | Term::Submodule { package: owner, name },
                    _,
                ) => {
                    parts.push(&**name);
                    term = *owner;
                }
                (Term::Starred { name, .. }, Value::Api(api)) => {
                    parts.push(&**name);
                    break api.access.owner_name(self.world).into();
                }
                _ => return None,
            }
        };
        parts.push(&root);
        parts.reverse();
        Some(parts.join("."))
    }

    /// Whether the expression at `range` gives an instance of one of these classes; `None` if that
    /// is unknown. Each is a dotted name, a built-in class, `None`, or `type[...]` for the class.
    /// `member` is the attribute that the code takes from it, if any.
    pub(crate) fn has_class(
        &mut self,
        range: TextRange,
        classes: &[String],
        member: Option<&str>,
    ) -> Option<bool> {
        let term = self.term_at(range)?;
        let mut value = self.operand(self.world.context.file(), term);
        if let Some(member) = member {
            value = without_sequences(value, member);
        }
        // Code tests an optional object for `None` before it uses it.
        let objects: Vec<_> = match value.is_none() {
            true => vec![&value],
            false => value.objects().collect(),
        };
        let mut verdicts = objects.into_iter().map(|object| {
            let each: Vec<_> = classes.iter().map(|class| self.is_of(object, class)).collect();
            let is_one = each.contains(&Some(true));
            (is_one || !each.contains(&None)).then_some(is_one)
        });
        let first = verdicts.next()??;
        verdicts.all(|other| other == Some(first)).then_some(first)
    }

    /// Whether the first name in `range` is surely evaluated, with no handler or test of versions
    /// around.
    pub(crate) fn is_unguarded(&mut self, range: TextRange) -> bool {
        let file = self.world.context.file();
        let Some(used) = file.summary.uses.iter().find(|used| range.contains_range(used.range))
        else {
            return false;
        };
        self.guard_in(file, used.point, &GuardFilter::ANY).is_none()
            && self.guard_elsewhere(used.point, &GuardFilter::ANY).is_none()
    }

    /// Starts a question about the expression at `range`.
    fn term_at(&mut self, range: TextRange) -> Option<TermId> {
        self.refuel();
        self.world.context.file().summary.term_at(range)
    }

    fn accesses_of(&mut self, term: TermId) -> Vec<Rc<Access>> {
        let file = self.world.context.file();
        let members = self.judged_members(file, file.summary.underlying(term)).into_iter();
        let access = |member| match member {
            MemberLookup::Library { access, .. } => Some(access),
            MemberLookup::Other(_) => None,
        };
        members.filter_map(access).collect()
    }

    /// Whether one object has a class, which is spelled as for [`Self::has_class`].
    pub(super) fn is_of(&mut self, object: &Value<'w>, class: &str) -> Option<bool> {
        if let Some(inner) = class.strip_prefix("type[").and_then(|rest| rest.strip_suffix(']')) {
            let instance = match (object, object.library_class()) {
                (Value::OwnClass(own), _) => Value::OwnInstance(*own),
                (_, Some(class)) => Value::Instance(class.clone(), ClassOrigin::Exact),
                _ => return None,
            };
            return self.is_of(&instance, inner);
        }
        if let Some(builtin) = object.builtin_class().or(object.is_none().then_some("None")) {
            return Some(builtin == class);
        }
        let path = match stdlib::is_builtin(class) {
            true => ApiPath::new("builtins").child(class),
            false => self.world.resolve_dotted(class)?.path,
        };
        self.is_instance(object, &path)
    }
}
