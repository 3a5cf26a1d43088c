//! The cases of a `match` statement.

use ruff_python_ast::{self as ast, Expr, Pattern};
use ruff_text_size::Ranged;

use super::Builder;

impl Builder<'_> {
    pub(super) fn cases(&mut self, choice: &ast::StmtMatch) {
        self.items(&choice.subject, "subject");
        self.take_before(choice.cases.first().map_or(choice.end(), Ranged::start));
        self.group("block", "body", |this| {
            for case in &choice.cases {
                this.group("case_clause", "alternative", |this| this.case(case));
            }
        });
    }

    fn case(&mut self, case: &ast::MatchCase) {
        self.take("");
        match &case.pattern {
            Pattern::MatchSequence(sequence) if !self.is_one_bracket(sequence.range) => {
                sequence.patterns.iter().for_each(|item| self.case_pattern(item, ""));
                self.take_before(sequence.end());
            }
            pattern => self.case_pattern(pattern, ""),
        }
        if let Some(guard) = &case.guard {
            self.group("if_clause", "guard", |this| this.expression(guard, ""));
        }
        self.block(&case.body, "consequence");
    }

    fn case_pattern(&mut self, pattern: &Pattern, field: &'static str) {
        self.approach(pattern);
        self.group("case_pattern", field, |this| this.pattern(pattern));
    }

    fn pattern(&mut self, pattern: &Pattern) {
        if self.approach(pattern) {
            return self.parentheses("tuple_pattern", "", |this| this.case_pattern(pattern, ""));
        }
        match pattern {
            Pattern::MatchValue(constant) => self.constant(&constant.value, ""),
            Pattern::MatchSingleton(_) => self.take(""),
            Pattern::MatchSequence(sequence) => {
                let is_list = self.is_at(ast::token::TokenKind::Lsqb);
                let kind = if is_list { "list_pattern" } else { "tuple_pattern" };
                self.node(pattern, kind, "", |this| {
                    this.take("");
                    sequence.patterns.iter().for_each(|item| this.case_pattern(item, ""));
                });
            }
            Pattern::MatchMapping(mapping) => self.node(pattern, "dict_pattern", "", |this| {
                for (key, value) in mapping.keys.iter().zip(&mapping.patterns) {
                    this.constant(key, "key");
                    this.case_pattern(value, "value");
                }
                if let Some(rest) = &mapping.rest {
                    this.take_while(|token| token.kind() != ast::token::TokenKind::DoubleStar);
                    this.group("splat_pattern", "", |this| this.name(rest, ""));
                }
            }),
            Pattern::MatchClass(class) => self.node(pattern, "class_pattern", "", |this| {
                this.dotted_name(&*class.cls, "");
                this.take("");
                class.arguments.patterns.iter().for_each(|item| this.case_pattern(item, ""));
                for keyword in &class.arguments.keywords {
                    this.node(keyword, "case_pattern", "", |this| {
                        this.group("keyword_pattern", "", |this| this.pattern(&keyword.pattern));
                    });
                }
            }),
            Pattern::MatchStar(star) => self.node(pattern, "splat_pattern", "", |this| {
                this.take("");
                if star.name.is_none() {
                    this.take_as("_", false);
                }
            }),
            Pattern::MatchAs(ast::PatternMatchAs { pattern: Some(inner), .. }) => {
                self.node(pattern, "as_pattern", "", |this| this.case_pattern(inner, ""));
            }
            Pattern::MatchAs(ast::PatternMatchAs { name: None, .. }) => self.take_as("_", false),
            Pattern::MatchAs(_) => self.dotted_name(pattern, ""),
            Pattern::MatchOr(union) => self.node(pattern, "union_pattern", "", |this| {
                union.patterns.iter().for_each(|alternative| this.pattern(alternative));
            }),
        }
    }

    fn constant(&mut self, value: &Expr, field: &'static str) {
        self.take_before(value.start());
        match value {
            Expr::Attribute(_) => self.dotted_name(value, field),
            Expr::UnaryOp(_) => self.take_before(value.end()),
            Expr::BinOp(_) => self.node(value, "complex_pattern", field, |_| ()),
            _ => self.expression(value, field),
        }
    }
}
