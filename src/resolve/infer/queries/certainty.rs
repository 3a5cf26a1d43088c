//! Whether the class of an expression is proved, which a safe fix needs.

use text_size::TextRange;

use crate::lifecycle::{ApiPath, Status};
use crate::resolve::access::ClassOrigin;
use crate::resolve::infer::value::Value;
use crate::resolve::infer::values::attributes::without_sequences;
use crate::resolve::summary::Term;
use crate::resolve::{Access, Evaluator};

/// How sure it is that a rewrite suits an expression's class. The variants go from most to least
/// sure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ClassCertainty {
    /// The rewrite suits every object that the expression can give.
    Proved,
    /// The rewrite suits every such object, unless a class of the project overrides the member.
    UnlessOverridden,
    Unproved,
}

/// What a rewrite expects of an expression.
pub(crate) struct Expectation<'a> {
    /// The classes that the rewrite is meant for, spelled as for [`Evaluator::has_class`].
    pub(crate) classes: &'a [String],
    /// The attribute that the old code takes from the object, if any.
    pub(crate) member: Option<&'a str>,
    /// Whether the new code also only takes attributes from the object, so that the object's own
    /// class still decides what happens.
    pub(crate) stays_receiver: bool,
}

impl<'w> Evaluator<'w> {
    pub(crate) fn certainty(&mut self, range: TextRange, expected: &Expectation) -> ClassCertainty {
        let file = self.world.context.file();
        self.refuel();
        let Some(term) = file.summary.term_at(range) else { return ClassCertainty::Unproved };
        let is_written_out = matches!(
            file.summary.unchanged(term),
            Term::Constant(_)
                | Term::Plain(_)
                | Term::Tuple(_)
                | Term::List(_)
                | Term::Dict(_)
                | Term::Comprehension { .. }
        );
        if is_written_out {
            return ClassCertainty::Proved;
        }
        let mut value = self.operand(file, term);
        if let Some(member) = expected.member {
            value = without_sequences(value, member);
        }
        // A container's item may seem exact, but any code that has the container may replace it.
        let is_exact = |one: &Value| matches!(one, Value::Instance(_, ClassOrigin::Exact));
        if matches!(file.summary.underlying(term), Term::Subscript { .. })
            && value.objects().any(is_exact)
        {
            return ClassCertainty::Unproved;
        }
        // If the receiver is `None`, the old code fails too, so that alternative doesn't count.
        let objects =
            value.alternatives().iter().filter(|one| !one.is_none() || expected.member.is_none());
        let each = objects.map(|object| self.certainty_of(object, expected));
        each.max().unwrap_or(ClassCertainty::Unproved)
    }

    fn certainty_of(&mut self, object: &Value<'w>, expected: &Expectation) -> ClassCertainty {
        match object {
            Value::Module(_) | Value::Api(_) | Value::Super(..) => ClassCertainty::Proved,
            Value::Instance(_, ClassOrigin::Exact) => ClassCertainty::Proved,
            Value::OwnClass(_) => ClassCertainty::UnlessOverridden,
            Value::OwnInstance(_) if expected.stays_receiver => ClassCertainty::UnlessOverridden,
            Value::Instance(class, ClassOrigin::Returned)
                if !self.related_class_differs(class, expected) =>
            {
                ClassCertainty::Proved
            }
            Value::Instance(class, ClassOrigin::Derived)
                if expected.stays_receiver && !self.related_class_differs(class, expected) =>
            {
                ClassCertainty::UnlessOverridden
            }
            _ => ClassCertainty::Unproved,
        }
    }

    /// Whether the library may return a subclass or a sibling of the declared class that the
    /// rewrite doesn't suit.
    fn related_class_differs(&mut self, class: &ApiPath, expected: &Expectation) -> bool {
        let (world, name) = (self.world, expected.member.unwrap_or_default());
        let is_present = |class: &ApiPath| {
            let found = Access::exact_member(class, name).look_up(world).found();
            found.is_some_and(|found| *found.status == Status::Present)
        };
        let access = Access::member(class, name, ClassOrigin::Returned);
        let has_its_own = access.overriders(world).iter().any(is_present);
        if expected.stays_receiver {
            return has_its_own && !is_present(class);
        }
        has_its_own
            || access.siblings(world).into_iter().any(|sibling| {
                let object = Value::Instance(sibling.clone(), ClassOrigin::Exact);
                expected.classes.iter().all(|class| self.is_of(&object, class) != Some(true))
            })
    }
}
