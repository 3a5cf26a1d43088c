//! Statements and definitions.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::Builder;

impl Builder<'_> {
    pub(super) fn statement(&mut self, statement: &Stmt) {
        let kind = match statement {
            Stmt::FunctionDef(function) => return self.function(function),
            Stmt::ClassDef(class) => return self.class(class),
            Stmt::Return(_) => "return_statement",
            Stmt::Delete(_) => "delete_statement",
            Stmt::TypeAlias(_) => "type_alias_statement",
            Stmt::For(_) => "for_statement",
            Stmt::While(_) => "while_statement",
            Stmt::If(_) => "if_statement",
            Stmt::With(_) => "with_statement",
            Stmt::Match(_) => "match_statement",
            Stmt::Raise(_) => "raise_statement",
            Stmt::Try(_) => "try_statement",
            Stmt::Assert(_) => "assert_statement",
            Stmt::Import(_) => "import_statement",
            Stmt::ImportFrom(import) if is_future(import) => "future_import_statement",
            Stmt::ImportFrom(_) => "import_from_statement",
            Stmt::Global(_) => "global_statement",
            Stmt::Nonlocal(_) => "nonlocal_statement",
            Stmt::Pass(_) => "pass_statement",
            Stmt::Break(_) => "break_statement",
            Stmt::Continue(_) => "continue_statement",
            _ => "expression_statement",
        };
        self.node(statement, kind, "", |this| this.parts_of_statement(statement));
    }

    fn parts_of_statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expr(ast::StmtExpr { value, .. }) => self.items(value, ""),
            Stmt::Return(ast::StmtReturn { value, .. }) => self.optional(value.as_deref(), ""),
            Stmt::Assign(ast::StmtAssign { targets, value, .. }) => {
                for (at, target) in targets.iter().enumerate() {
                    self.approach(target);
                    self.open("assignment", if at == 0 { "" } else { "right" }, true);
                    self.target(target, "left");
                }
                self.expression(value, "right");
                targets.iter().for_each(|_| self.close());
            }
            Stmt::AugAssign(assignment) => self.group("augmented_assignment", "", |this| {
                this.target(&assignment.target, "left");
                this.take("operator");
                this.expression(&assignment.value, "right");
            }),
            Stmt::AnnAssign(assignment) => self.group("assignment", "", |this| {
                this.target(&assignment.target, "left");
                this.annotation(Some(&assignment.annotation), "type");
                this.optional(assignment.value.as_deref(), "right");
            }),
            Stmt::Delete(ast::StmtDelete { targets, range, .. }) => {
                self.take("");
                match &targets[..] {
                    [only] => self.expression(only, ""),
                    _ => self.node(range, "expression_list", "", |this| this.each(targets, "")),
                }
            }
            Stmt::TypeAlias(alias) => {
                self.take("");
                self.group("type", "left", |this| {
                    this.take("");
                    this.type_parameters(alias.type_params.as_deref(), "");
                });
                self.annotation(Some(&alias.value), "right");
            }
            Stmt::Raise(raise) => {
                self.optional(raise.exc.as_deref(), "");
                self.optional(raise.cause.as_deref(), "cause");
            }
            Stmt::Assert(assertion) => {
                self.expression(&assertion.test, "");
                self.optional(assertion.msg.as_deref(), "");
            }
            Stmt::Import(import) => self.imported_names(&import.names),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::If(branches) => {
                self.expression(&branches.test, "condition");
                self.block(&branches.body, "consequence");
                for clause in &branches.elif_else_clauses {
                    match &clause.test {
                        Some(test) => self.group("elif_clause", "alternative", |this| {
                            this.expression(test, "condition");
                            this.block(&clause.body, "consequence");
                        }),
                        None => self.else_clause(&clause.body, "alternative"),
                    }
                }
            }
            Stmt::For(repetition) => {
                self.target(&repetition.target, "left");
                self.expression(&repetition.iter, "right");
                self.block(&repetition.body, "body");
                self.else_clause(&repetition.orelse, "alternative");
            }
            Stmt::While(repetition) => {
                self.expression(&repetition.test, "condition");
                self.block(&repetition.body, "body");
                self.else_clause(&repetition.orelse, "alternative");
            }
            Stmt::With(with) => self.with(with),
            Stmt::Try(attempt) => self.attempt(attempt),
            Stmt::Match(choice) => self.cases(choice),
            _ => {}
        }
    }

    /// With the colon before it, and the comments after it that are indented as far.
    pub(super) fn block(&mut self, body: &[Stmt], field: &'static str) {
        let Some(first) = body.first() else { return };
        self.take_before(first.start());
        self.group("block", field, |this| {
            body.iter().for_each(|statement| this.statement(statement));
            this.take_while(|token| token.kind() == TokenKind::Semi);
            this.take_comments(this.column(first.start()));
        });
    }

    fn else_clause(&mut self, body: &[Stmt], field: &'static str) {
        if !body.is_empty() {
            self.group("else_clause", field, |this| this.block(body, "body"));
        }
    }

    fn with(&mut self, with: &ast::StmtWith) {
        self.take_through(TokenKind::With);
        self.group("with_clause", "", |this| {
            for item in &with.items {
                this.take_before(item.start());
                this.node(item, "with_item", "", |this| {
                    this.aliased(&item.context_expr, item.optional_vars.is_some(), |this| {
                        this.optional(item.optional_vars.as_deref(), "");
                    });
                });
            }
            this.take_while(|token| token.kind() != TokenKind::Colon);
        });
        self.block(&with.body, "body");
    }

    fn attempt(&mut self, attempt: &ast::StmtTry) {
        self.block(&attempt.body, "body");
        for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            self.group("except_clause", "", |this| {
                if let Some(class) = &handler.type_ {
                    this.aliased(class, handler.name.is_some(), |this| this.take(""));
                }
                this.block(&handler.body, "");
            });
        }
        self.else_clause(&attempt.orelse, "");
        if !attempt.finalbody.is_empty() {
            self.group("finally_clause", "", |this| this.block(&attempt.finalbody, ""));
        }
    }

    /// `value` or `value as target`.
    fn aliased(&mut self, value: &Expr, has_alias: bool, target: impl FnOnce(&mut Self)) {
        if !has_alias {
            return self.expression(value, "value");
        }
        self.approach(value);
        self.group("as_pattern", "value", |this| {
            this.expression(value, "");
            this.take("");
            this.group("as_pattern_target", "alias", target);
        });
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        self.take_through(TokenKind::From);
        match &import.module {
            _ if is_future(import) => self.take_as("__future__", false),
            Some(module) if import.level == 0 => self.dotted_name(module, "module_name"),
            module => self.group("relative_import", "module_name", |this| {
                this.group("import_prefix", "", |this| {
                    while this.is_at(TokenKind::Dot) || this.is_at(TokenKind::Ellipsis) {
                        this.take_as(".", false);
                    }
                });
                module.iter().for_each(|module| this.dotted_name(module, ""));
            }),
        }
        self.imported_names(&import.names);
    }

    fn imported_names(&mut self, names: &[ast::Alias]) {
        for alias in names {
            self.take_before(alias.start());
            match &alias.asname {
                None if &alias.name == "*" => self.node(alias, "wildcard_import", "", |_| ()),
                None => self.dotted_name(alias, "name"),
                Some(new) => self.group("aliased_import", "name", |this| {
                    this.dotted_name(&alias.name, "name");
                    this.name(new, "alias");
                }),
            }
        }
    }

    pub(super) fn dotted_name(&mut self, name: &impl Ranged, field: &'static str) {
        self.node(name, "dotted_name", field, |_| ());
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        self.definition("function_definition", &function.decorator_list, |this| {
            this.name(&function.name, "name");
            this.type_parameters(function.type_params.as_deref(), "type_parameters");
            this.parameters(&function.parameters, "parameters");
            this.annotation(function.returns.as_deref(), "return_type");
            this.block(&function.body, "body");
        });
    }

    fn class(&mut self, class: &ast::StmtClassDef) {
        self.definition("class_definition", &class.decorator_list, |this| {
            this.name(&class.name, "name");
            this.type_parameters(class.type_params.as_deref(), "type_parameters");
            class.arguments.iter().for_each(|bases| this.arguments(bases, "superclasses"));
            this.block(&class.body, "body");
        });
    }

    fn definition(
        &mut self,
        kind: &'static str,
        decorators: &[ast::Decorator],
        fill: impl FnOnce(&mut Self),
    ) {
        self.take_while(|token| token.kind() == TokenKind::Semi);
        if decorators.is_empty() {
            return self.group(kind, "", fill);
        }
        self.group("decorated_definition", "", |this| {
            for decorator in decorators {
                this.group("decorator", "", |this| this.expression(&decorator.expression, ""));
            }
            this.group(kind, "definition", fill);
        });
    }

    /// Of each parameter only the name, which comes first, is of any use.
    fn type_parameters(&mut self, parameters: Option<&ast::TypeParams>, field: &'static str) {
        let Some(parameters) = parameters else { return };
        self.node(parameters, "type_parameter", field, |this| {
            for parameter in &parameters.type_params {
                this.node(parameter, "type", "", |this| {
                    this.name(parameter.name(), "");
                    this.optional(parameter.as_type_var().and_then(|one| one.bound.as_deref()), "");
                    this.optional(parameter.default(), "");
                });
            }
        });
    }

    pub(super) fn parameters(&mut self, parameters: &ast::Parameters, kind: &'static str) {
        self.node(parameters, kind, "parameters", |this| {
            for parameter in parameters.iter_source_order() {
                this.separators_before(parameter.start());
                this.parameter(parameter.as_parameter(), parameter.default());
            }
            this.separators_before(parameters.end());
        });
    }

    fn separators_before(&mut self, offset: ruff_text_size::TextSize) {
        while let Some(token) = self.peek().filter(|token| token.start() < offset) {
            match token.kind() {
                TokenKind::Slash => self.group("positional_separator", "", |this| this.take("")),
                TokenKind::Star => self.group("keyword_separator", "", |this| this.take("")),
                _ => self.take(""),
            }
        }
    }

    fn parameter(&mut self, parameter: &ast::Parameter, default: Option<&Expr>) {
        let name = |this: &mut Self| {
            let kind = match this.peek().map(|token| token.kind()) {
                Some(TokenKind::Star) => "list_splat_pattern",
                Some(TokenKind::DoubleStar) => "dictionary_splat_pattern",
                _ => return this.take(if default.is_some() { "name" } else { "" }),
            };
            this.group(kind, "", |this| this.name(&parameter.name, ""));
        };
        let kind = match (parameter.annotation(), default) {
            (None, None) => return name(self),
            (None, Some(_)) => "default_parameter",
            (Some(_), None) => "typed_parameter",
            (Some(_), Some(_)) => "typed_default_parameter",
        };
        self.group(kind, "", |this| {
            name(this);
            this.annotation(parameter.annotation(), "type");
            this.optional(default, "value");
        });
    }

    fn annotation(&mut self, annotation: Option<&Expr>, field: &'static str) {
        if let Some(annotation) = annotation {
            self.approach(annotation);
            self.group("type", field, |this| this.expression(annotation, ""));
        }
    }
}

fn is_future(import: &ast::StmtImportFrom) -> bool {
    import.level == 0 && import.module.as_ref().is_some_and(|module| module == "__future__")
}
