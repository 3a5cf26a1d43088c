//! The truth of conditions under one choice of releases.
//!
//! Only a tainted value, which versions or features decide, makes a condition known. A plain
//! `DEBUG = False` may be edited or overridden, so both of its branches are checked.

use crate::lifecycle::stdlib;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::taint::Taint;
use crate::resolve::infer::truth::{Truth, as_feature};
use crate::resolve::infer::value::{Value, joined_taint};
use crate::resolve::infer::values::{version_flags, versions};
use crate::resolve::summary::{Term, TermId};
use crate::resolve::{Evaluator, idioms};
use crate::syntax::Token;

impl<'w> Evaluator<'w> {
    /// Whether a condition has the expected outcome.
    pub(in crate::resolve) fn holds(
        &mut self,
        module: &'w SourceModule,
        condition: TermId,
        expected: bool,
    ) -> Truth {
        self.with_fuel(Truth::Undecided(Taint::Any), |this| {
            match *module.summary.underlying(condition) {
                Term::Not(operand) => this.holds(module, operand, !expected),
                Term::And(left, right) | Term::Or(left, right) => {
                    let needs_both =
                        matches!(module.summary.underlying(condition), Term::And(..)) == expected;
                    let [left, right] =
                        [left, right].map(|side| this.holds(module, side, expected).is(needs_both));
                    left.and(right).is(needs_both)
                }
                Term::Imported { ref name, .. } | Term::Attribute { ref name, .. }
                    if &**name == "TYPE_CHECKING" =>
                {
                    // Code under `TYPE_CHECKING` never runs, but annotations need the names that it
                    // binds.
                    if expected { Truth::Undecided(Taint::Typing) } else { Truth::Dynamic }
                }
                _ => {
                    let value = this.value(module, condition);
                    match this.truth(&value) {
                        Truth::Dynamic => this
                            .name_looked_for(module, condition)
                            .map_or(Truth::Dynamic, |name| Truth::Undecided(Taint::name(name))),
                        truth => truth.is(expected),
                    }
                }
            }
        })
    }

    /// The `name` in a condition such as `"name" in object.method()`. That may be a feature test,
    /// since an object may list its own parameters.
    fn name_looked_for(&mut self, module: &'w SourceModule, condition: TermId) -> Option<&'w str> {
        let summary = &module.summary;
        let &Term::Compare { operator: Token::In | Token::NotIn, left, mut right } =
            summary.underlying(condition)
        else {
            return None;
        };
        let name = summary.text_of(left)?;
        // The second round is for `object.method().keys()`.
        for _ in 0..2 {
            let Term::Call { callee, .. } = summary.underlying(right) else { return None };
            let Term::Attribute { object, name: method } = summary.underlying(*callee) else {
                return None;
            };
            if &**method != "keys" {
                let is_object = match self.value(module, *object) {
                    Value::External(_) => false,
                    Value::Module(module) => !stdlib::has_path(&module.path),
                    _ => true,
                };
                return is_object.then_some(name);
            }
            right = *object;
        }
        None
    }

    /// The truth of a value as a condition.
    pub(in crate::resolve) fn truth(&self, value: &Value) -> Truth {
        let of_one = |one: &Value| match one {
            Value::Constant(literal, Some(taint)) => {
                Truth::Known(literal.is_truthy(), taint.clone())
            }
            Value::Api(_) | Value::Module(_) => {
                self.library_taint(one).map_or(Truth::Dynamic, |taint| Truth::Known(true, taint))
            }
            _ => one.taint().map_or(Truth::Dynamic, Truth::Undecided),
        };
        let taint = value.taint();
        let truths = value.alternatives().iter().map(of_one);
        truths.reduce(|all, one| all.join(one, taint.as_ref())).unwrap_or(Truth::Dynamic)
    }

    pub(in crate::resolve) fn compare(
        &mut self,
        module: &'w SourceModule,
        operator: Token,
        left: TermId,
        right: TermId,
    ) -> Value<'w> {
        let compares_versions = [left, right]
            .into_iter()
            .any(|side| version_flags::is_parsed_version(&module.summary, side));
        let (left, right) = (self.operand(module, left), self.operand(module, right));
        let taint = joined_taint([&left, &right].into_iter());
        if compares_versions && taint.is_none() {
            return Value::Tainted(Taint::Any);
        }
        let is_positive = !matches!(operator, Token::IsNot | Token::NotEqual | Token::NotIn);
        if right.is_none()
            && matches!(operator, Token::Is | Token::IsNot | Token::EqualEqual | Token::NotEqual)
        {
            let is_none = |one: &Value| match (one, self.truth(one)) {
                (_, Truth::Known(_, taint)) => Truth::Known(one.is_none(), taint),
                (_, unsure) => unsure,
            };
            let truths = left.alternatives().iter().map(is_none);
            let truth = truths.reduce(|all, one| all.join(one, taint.as_ref()));
            return truth.unwrap_or(Truth::Dynamic).is(is_positive).into_value();
        }
        let is_operator = !matches!(operator, Token::Is | Token::IsNot | Token::In | Token::NotIn);
        let is_object =
            |value: &Value| value.objects().any(|one| matches!(one, Value::Instance(..)));
        if is_operator && (is_object(&left) || is_object(&right)) {
            return self.binary(idioms::binary_method(operator), &left, &right);
        }
        let Some(taint) = taint else {
            return if is_operator { Value::Unknown } else { Value::Plain("bool") };
        };
        let outcome_for = |left: &Value| {
            let order = || versions::order(left, &right);
            match operator {
                Token::In | Token::NotIn => {
                    contains(&right, left).map(|is_in| is_in == is_positive)
                }
                Token::Less => order().map(|order| order.is_lt()),
                Token::LessEqual => order().map(|order| order.is_le()),
                Token::Greater => order().map(|order| order.is_gt()),
                Token::GreaterEqual => order().map(|order| order.is_ge()),
                _ => order().map(|order| order.is_eq() == is_positive),
            }
        };
        let outcomes = left.alternatives().iter().map(outcome_for);
        let outcome = outcomes.reduce(|all, one| if all == one { all } else { None }).flatten();
        outcome
            .map_or(Truth::Undecided(taint.clone()), |outcome| Truth::Known(outcome, taint))
            .into_value()
    }

    /// The value of `and` or `or`. The right side is evaluated if the left one's truth is
    /// `goes_on_if`.
    pub(in crate::resolve) fn short_circuit(
        &mut self,
        module: &'w SourceModule,
        left: TermId,
        goes_on_if: bool,
        right: TermId,
    ) -> Value<'w> {
        match self.holds(module, left, goes_on_if) {
            Truth::Known(false, _) => self.value(module, left),
            Truth::Known(true, taint) => self.value(module, right).tainted_by(&taint),
            Truth::Undecided(taint) => Value::Tainted(taint),
            Truth::Dynamic => Value::union([left, right].map(|side| self.value(module, side))),
        }
    }

    /// The value of a `Term::Choice`. If the releases decide its condition, only one side counts,
    /// and it gets the condition's taint.
    pub(in crate::resolve) fn choice(
        &mut self,
        module: &'w SourceModule,
        condition: TermId,
        then: TermId,
        otherwise: TermId,
    ) -> Value<'w> {
        match self.holds(module, condition, true) {
            Truth::Known(outcome, taint) => {
                let (taken, other) = if outcome { (then, otherwise) } else { (otherwise, then) };
                let value = self.value(module, taken).tainted_by(&taint);
                let is_name = matches!(
                    module.summary.underlying(taken),
                    Term::Imported { .. } | Term::Attribute { .. }
                );
                if is_name && other == TermId::NONE { as_feature(value, taint) } else { value }
            }
            Truth::Undecided(taint) => {
                Value::union([then, otherwise].map(|side| self.value(module, side)))
                    .tainted_by(&taint)
            }
            Truth::Dynamic => match self.value(module, then) {
                Value::Unknown => Value::Unknown,
                value => Value::union([value, self.value(module, otherwise)]),
            },
        }
    }
}

/// `item in container`, if that can be computed.
fn contains(container: &Value, item: &Value) -> Option<bool> {
    match container {
        Value::Tuple(items) | Value::List(items) => {
            let orders: Option<Vec<_>> =
                items.iter().map(|one| versions::order(item, one)).collect();
            Some(orders?.iter().any(|order| order.is_eq()))
        }
        _ => Some(container.text()?.contains(item.text()?)),
    }
}
