//! Expressions, and the targets of assignments.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, ArgOrKeyword, CmpOp, Expr, UnaryOp};
use ruff_text_size::Ranged;

use super::Builder;

impl Builder<'_> {
    pub(super) fn expression(&mut self, expression: &Expr, field: &'static str) {
        let range = expression.range();
        if self.approach(&range) {
            return self.parentheses("parenthesized_expression", field, |this| {
                this.expression(expression, "");
            });
        }
        if let Ok(string) = expression.try_into() {
            return self.strings(string, field);
        }
        let kind = match expression {
            Expr::BoolOp(operation) => return self.boolean_chain(&operation.values, field),
            Expr::Named(_) => "named_expression",
            Expr::BinOp(_) => "binary_operator",
            Expr::UnaryOp(operation) if operation.op == UnaryOp::Not => "not_operator",
            Expr::UnaryOp(_) => "unary_operator",
            Expr::Lambda(_) => "lambda",
            Expr::If(_) => "conditional_expression",
            Expr::Dict(_) => "dictionary",
            Expr::Set(_) => "set",
            Expr::List(_) => "list",
            Expr::Tuple(tuple) if tuple.parenthesized => "tuple",
            Expr::Tuple(_) => "expression_list",
            Expr::ListComp(_) => "list_comprehension",
            Expr::SetComp(_) => "set_comprehension",
            Expr::DictComp(_) => "dictionary_comprehension",
            Expr::Generator(_) => "generator_expression",
            Expr::Await(_) => "await",
            Expr::Yield(_) | Expr::YieldFrom(_) => "yield",
            Expr::Compare(_) => "comparison_operator",
            Expr::Call(_) => "call",
            Expr::Attribute(_) => "attribute",
            Expr::Subscript(_) => "subscript",
            Expr::Starred(_) => "list_splat",
            Expr::Slice(_) => "slice",
            _ => return self.take(field),
        };
        self.node(&range, kind, field, |this| this.parts_of_expression(expression));
    }

    fn parts_of_expression(&mut self, expression: &Expr) {
        match expression {
            Expr::Named(named) => {
                self.expression(&named.target, "name");
                self.expression(&named.value, "value");
            }
            Expr::BinOp(operation) => {
                self.expression(&operation.left, "left");
                self.take("operator");
                self.expression(&operation.right, "right");
            }
            Expr::UnaryOp(operation) => {
                self.take(if operation.op == UnaryOp::Not { "" } else { "operator" });
                self.expression(&operation.operand, "argument");
            }
            Expr::Lambda(lambda) => {
                lambda.parameters.iter().for_each(|all| self.parameters(all, "lambda_parameters"));
                self.expression(&lambda.body, "body");
            }
            Expr::If(choice) => self.each([&*choice.body, &choice.test, &choice.orelse], ""),
            Expr::Dict(dictionary) => {
                dictionary.iter().for_each(|item| self.pair(item.key.as_ref(), &item.value, ""));
            }
            Expr::Set(ast::ExprSet { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.each(elts, "");
            }
            Expr::Tuple(tuple) => {
                if tuple.parenthesized {
                    self.take("");
                }
                self.each(&tuple.elts, "");
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(elt, generators);
            }
            Expr::DictComp(comprehension) => {
                self.pair(comprehension.key.as_deref(), &comprehension.value, "body");
                self.clauses(&comprehension.generators);
            }
            Expr::Await(ast::ExprAwait { value, .. })
            | Expr::YieldFrom(ast::ExprYieldFrom { value, .. })
            | Expr::Starred(ast::ExprStarred { value, .. }) => self.expression(value, ""),
            Expr::Yield(ast::ExprYield { value, .. }) => self.optional(value.as_deref(), ""),
            Expr::Compare(comparison) => self.comparison(comparison),
            Expr::Call(call) => {
                self.expression(&call.func, "function");
                self.arguments(&call.arguments, "arguments");
            }
            Expr::Attribute(attribute) => {
                self.expression(&attribute.value, "object");
                self.name(&attribute.attr, "attribute");
            }
            Expr::Subscript(subscript) => {
                self.expression(&subscript.value, "value");
                self.items(&subscript.slice, "subscript");
            }
            Expr::Slice(ast::ExprSlice { lower, upper, step, .. }) => {
                self.each([lower, upper, step].into_iter().filter_map(Option::as_deref), "");
            }
            _ => {}
        }
    }

    pub(super) fn optional(&mut self, expression: Option<&Expr>, field: &'static str) {
        self.each(expression, field);
    }

    pub(super) fn each<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e Expr>,
        field: &'static str,
    ) {
        expressions.into_iter().for_each(|expression| self.expression(expression, field));
    }

    /// Where `a, b` has no node of its own.
    pub(super) fn items(&mut self, expression: &Expr, field: &'static str) {
        match expression {
            Expr::Tuple(tuple) if !tuple.parenthesized => self.each(&tuple.elts, field),
            _ => self.expression(expression, field),
        }
    }

    pub(super) fn parentheses(
        &mut self,
        kind: &'static str,
        field: &'static str,
        fill: impl FnOnce(&mut Self),
    ) {
        self.group(kind, field, |this| {
            this.take("");
            fill(this);
            this.take_through(TokenKind::Rpar);
        });
    }

    /// `a or b or c` is `(a or b) or c`.
    fn boolean_chain(&mut self, operands: &[Expr], field: &'static str) {
        match operands {
            [earlier @ .., last] if !earlier.is_empty() => {
                self.group("boolean_operator", field, |this| {
                    this.boolean_chain(earlier, "left");
                    this.take("operator");
                    this.expression(last, "right");
                });
            }
            _ => self.each(operands, field),
        }
    }

    fn comparison(&mut self, comparison: &ast::ExprCompare) {
        self.expression(&comparison.left, "");
        for (operator, operand) in comparison.ops.iter().zip(&comparison.comparators) {
            if matches!(operator, CmpOp::NotIn | CmpOp::IsNot) {
                self.open(operator.as_str(), "operators", false);
                self.take("");
                self.take("");
                self.close();
            } else {
                self.take("operators");
            }
            self.expression(operand, "");
        }
    }

    pub(super) fn arguments(&mut self, arguments: &ast::Arguments, field: &'static str) {
        if let [Expr::Generator(only @ ast::ExprGenerator { parenthesized: false, .. })] =
            &*arguments.args
        {
            return self.node(arguments, "generator_expression", field, |this| {
                this.comprehension(&only.elt, &only.generators);
            });
        }
        self.parentheses("argument_list", field, |this| {
            for argument in arguments.iter_source_order() {
                match argument {
                    ArgOrKeyword::Arg(value) => this.expression(value, ""),
                    ArgOrKeyword::Keyword(ast::Keyword { arg: None, value, .. }) => {
                        this.pair(None, value, "");
                    }
                    ArgOrKeyword::Keyword(keyword) => {
                        this.node(keyword, "keyword_argument", "", |this| {
                            this.take("name");
                            this.expression(&keyword.value, "value");
                        });
                    }
                }
            }
        });
    }

    /// `key: value` or `**value`.
    fn pair(&mut self, key: Option<&Expr>, value: &Expr, field: &'static str) {
        let Some(key) = key else {
            self.take_while(|token| token.kind() != TokenKind::DoubleStar);
            return self.group("dictionary_splat", field, |this| this.expression(value, ""));
        };
        self.approach(key);
        self.group("pair", field, |this| {
            this.expression(key, "key");
            this.expression(value, "value");
        });
    }

    /// From the opening bracket on.
    fn comprehension(&mut self, element: &Expr, clauses: &[ast::Comprehension]) {
        self.take("");
        self.expression(element, "body");
        self.clauses(clauses);
    }

    fn clauses(&mut self, clauses: &[ast::Comprehension]) {
        for clause in clauses {
            self.group("for_in_clause", "", |this| {
                this.target(&clause.target, "left");
                this.expression(&clause.iter, "right");
            });
            for test in &clause.ifs {
                self.group("if_clause", "", |this| this.expression(test, ""));
            }
        }
    }

    pub(super) fn target(&mut self, target: &Expr, field: &'static str) {
        if self.approach(target) {
            return self.parentheses("tuple_pattern", field, |this| this.target(target, ""));
        }
        let (kind, parts) = match target {
            Expr::Tuple(tuple) if tuple.parenthesized => ("tuple_pattern", &tuple.elts[..]),
            Expr::Tuple(tuple) => ("pattern_list", &tuple.elts[..]),
            Expr::List(list) => ("list_pattern", &list.elts[..]),
            Expr::Starred(starred) => ("list_splat_pattern", std::slice::from_ref(&*starred.value)),
            _ => return self.expression(target, field),
        };
        self.node(target, kind, field, |this| {
            if kind == "tuple_pattern" {
                this.take("");
            }
            parts.iter().for_each(|part| this.target(part, ""));
        });
    }
}
