//! Collects the names that the statements of a module or a class bind.

use text_size::TextRange;

use super::binding::{bind, bind_inner, bind_unknown, definition, refer_to_earlier, unknown_value};
use super::imports::{imported, inner_imports};
use super::loops::loop_table;
use super::{
    BindingContext, BodySummary, Call, ClassField, ClassOutline, Definition, DefinitionKind,
    Effects, Expr, FunctionOutline, ModuleOutline, ScopeOutline, StarImport, events, hooks,
};
use crate::mine::docstring::DocFacts;
use crate::mine::files::{ModuleFiles, absolute_module};
use crate::mine::messages::is_identifier;
use crate::syntax::{Argument, Node, NodeKind, Tree};

/// CPython refuses more levels of indentation than this.
const MAX_DEPTH: usize = 100;

struct Collector<'a> {
    module: &'a ModuleFiles<'a>,
    outline: ModuleOutline,
    depth: usize,
    /// The stores into the module's namespace whose names have been bound, each with its table.
    listed_stores: Vec<(TextRange, Expr)>,
}

impl ModuleOutline {
    pub(in crate::mine::reader) fn of(tree: &Tree, module: &ModuleFiles, is_stub: bool) -> Self {
        let outline = Self { is_stub, is_package: module.is_package, ..Self::default() };
        let mut collector = Collector { module, outline, depth: 0, listed_stores: Vec::new() };
        let mut scope = ScopeOutline::new();
        collector.block(tree.root(), &mut scope, BindingContext::Always);
        let mut outline = Self { scope, ..collector.outline };
        let (stores, tables): (Vec<_>, Vec<_>) = collector.listed_stores.into_iter().unzip();
        outline.effects = Effects::apart_from(tree.root(), &stores);
        let is_changed = |name: &str| outline.effects.changed_tables.contains(name);
        outline.effects.edits_globals |= tables.iter().filter_map(Expr::as_name).any(is_changed);
        if outline.scope.contains_key("__getattr__") {
            outline.hooks = hooks::bindings(tree.root(), module);
        }
        outline.hook_factories = hooks::factories(tree.root(), module);
        outline.events = events::of(tree.root(), &[]);
        outline.is_unknown |= tree.root().has_error();
        outline.inner_imports = inner_imports(tree.root(), module);
        outline.inner_calls = inner_calls(tree.root());
        for name in &outline.effects.global_names {
            let unknown = || definition(unknown_value(), BindingContext::Sometimes, tree.root());
            outline.scope.entry(name.clone()).or_insert_with(unknown).is_ambiguous = true;
        }
        outline
    }
}

impl Collector<'_> {
    fn block(&mut self, block: Node, scope: &mut ScopeOutline, context: BindingContext) {
        if self.depth >= MAX_DEPTH {
            self.outline.is_unknown = true;
            return;
        }
        self.depth += 1;
        for statement in block.children() {
            self.statement(statement, scope, context);
        }
        self.depth -= 1;
    }

    fn statement(&mut self, node: Node, scope: &mut ScopeOutline, context: BindingContext) {
        let sometimes = context.max(BindingContext::Sometimes);
        let evaluated_here = match node.kind() {
            NodeKind::ExpressionStatement | NodeKind::Assignment | NodeKind::Call => Some(node),
            NodeKind::FunctionDefinition | NodeKind::DecoratedDefinition => {
                node.undecorated().parameter_list()
            }
            _ => None,
        };
        if let Some(code) = evaluated_here.filter(|code| code.text().contains(":=")) {
            bind_inner(code, scope, sometimes);
        }
        match node.kind() {
            NodeKind::ImportStatement | NodeKind::ImportFromStatement => {
                self.import(node, scope, context)
            }
            NodeKind::FutureImportStatement => {
                for imported in node.imported_names() {
                    bind_unknown(imported.alias.unwrap_or(imported.name), scope, context);
                }
            }
            NodeKind::FunctionDefinition | NodeKind::ClassDefinition => {
                self.define(node, vec![], scope, context)
            }
            NodeKind::DecoratedDefinition => {
                let decorators = node.decorators().map(Expr::of).collect();
                self.define(node.undecorated(), decorators, scope, context);
            }
            NodeKind::ExpressionStatement => self.block(node, scope, context),
            NodeKind::Assignment | NodeKind::AugmentedAssignment => {
                self.assignment(node, scope, context)
            }
            NodeKind::TypeAliasStatement => {
                let name = node.descendants().find_map(Node::identifier);
                let value = node.as_type_alias().map(|alias| Expr::of(alias.value));
                let kind = DefinitionKind::Variable { annotation: None, value };
                bind(scope, name.unwrap_or_default(), definition(kind, context, node));
            }
            NodeKind::Call => self.call(node),
            NodeKind::DeleteStatement if context == BindingContext::Always => {
                let targets = node.children().flat_map(|n| n.children().chain([n]));
                if node.text().contains(['.', '[']) {
                    return;
                }
                for name in targets.filter_map(Node::identifier) {
                    if let Some(deleted) = scope.get_mut(name) {
                        deleted.context = BindingContext::Superseded;
                    }
                }
            }
            NodeKind::IfStatement => self.branches(node, scope, context),
            NodeKind::ExceptClause => {
                self.block(node, scope, context.max(BindingContext::Fallback))
            }
            NodeKind::ForStatement => {
                node.bound_target().inspect(|left| bind_unknown(*left, scope, sometimes));
                self.block(node, scope, sometimes);
            }
            NodeKind::WithClause | NodeKind::NamedExpression => bind_inner(node, scope, context),
            NodeKind::CasePattern => {
                for name in node.descendants().filter_map(Node::identifier) {
                    let captured = || definition(unknown_value(), sometimes, node);
                    scope.entry(name.to_owned()).or_insert_with(captured);
                }
            }
            NodeKind::TryStatement
            | NodeKind::WhileStatement
            | NodeKind::WithStatement
            | NodeKind::MatchStatement => {
                self.block(node, scope, sometimes);
            }
            NodeKind::Block
            | NodeKind::ElseClause
            | NodeKind::ElifClause
            | NodeKind::FinallyClause
            | NodeKind::CaseClause => {
                self.block(node, scope, context);
            }
            _ => {}
        }
    }

    fn branches(&mut self, node: Node, scope: &mut ScopeOutline, context: BindingContext) {
        let Some(condition) = node.as_if().map(|branch| branch.condition) else { return };
        bind_inner(condition, scope, context);
        let test = condition.unparenthesized().text();
        let sometimes = context.max(BindingContext::Sometimes);
        let for_types = context.max(BindingContext::TypeChecking);
        let (then, otherwise) = match test.strip_suffix("TYPE_CHECKING") {
            Some(start) if start.starts_with("not ") => (context, for_types),
            Some(start) if !start.contains(' ') => (for_types, context),
            _ if test.starts_with("__name__ ==") && test.contains("__main__") => {
                (BindingContext::Superseded, context)
            }
            _ => (sometimes, sometimes),
        };
        let has_choice = node.children().any(|part| part.kind() == NodeKind::ElifClause);
        let otherwise = if has_choice { otherwise.max(sometimes) } else { otherwise };
        for part in node.children().skip(1) {
            let context = if part.kind() == NodeKind::Block { then } else { otherwise };
            self.block(part, scope, context);
        }
    }

    fn import(&mut self, node: Node, scope: &mut ScopeOutline, context: BindingContext) {
        for (name, kind) in imported(node, self.module) {
            if name == "__all__" {
                self.outline.exports.get_or_insert_default().push(Expr::Other);
            }
            if let (BindingContext::Fallback, DefinitionKind::Imported { module, name: taken }) =
                (context, &kind)
            {
                self.outline.fallbacks.push((name.to_owned(), module.clone(), taken.clone()));
            }
            bind(scope, name, definition(kind, context, node));
        }
        if let Some(import) = node.as_from_import().filter(|import| import.is_star) {
            let from = import.module.map(Node::module_name);
            let module =
                absolute_module(&self.module.name, self.module.is_package, import.level, from);
            let offset = node.range().start().into();
            let is_fallback = node.ancestors().any(|outer| outer.kind() == NodeKind::ExceptClause);
            self.outline.star_imports.push(StarImport { module, context, is_fallback, offset });
        }
    }

    fn define(
        &mut self,
        node: Node,
        decorators: Vec<Expr>,
        scope: &mut ScopeOutline,
        context: BindingContext,
    ) {
        let (Some(name), Some(body)) = (node.definition_name(), node.body()) else { return };
        let name = name.text();
        for decorator in &decorators {
            if let Expr::Call(call) = decorator
                && call.values().any(|value| value.as_name().is_some())
            {
                self.outline.value_calls.push((**call).clone());
            }
        }
        if node.kind() == NodeKind::FunctionDefinition {
            let mut function = FunctionOutline::of(node, decorators);
            if let Some(DefinitionKind::Function(earlier)) =
                scope.get_mut(name).map(|d| &mut d.kind)
            {
                match earlier.absorb(function) {
                    Some(unrelated) => function = unrelated,
                    None => return,
                }
            }
            return bind(
                scope,
                name,
                definition(DefinitionKind::Function(function.into()), context, node),
            );
        }
        let mut class = ClassOutline {
            bases: Vec::new(),
            metaclass: None,
            decorators,
            scope: ScopeOutline::new(),
            code: BodySummary::default(),
            fields: fields(body),
            doc: body.docstring().and_then(|doc| DocFacts::of(&doc, name)),
            is_dynamic: body.children().any(|statement| {
                !statement.kind().is_definition()
                    && ["locals()", "vars()", "exec("].iter().any(|w| statement.text().contains(w))
            }),
        };
        for argument in node.arguments() {
            let mut value = Expr::of(argument.value());
            refer_to_earlier(&mut value, name, scope);
            match argument {
                Argument::Positional(_) => class.bases.push(value),
                Argument::Keyword { name, .. } if name.text() == "metaclass" => {
                    class.metaclass = Some(value);
                }
                Argument::Keyword { .. } => {}
                Argument::Star(_) | Argument::DoubleStar(_) => class.bases.push(Expr::Other),
            }
        }
        let earlier_calls = self.outline.calls.len();
        self.block(body, &mut class.scope, BindingContext::Always);
        // A function that is called for its effect may write in its caller's frame.
        class.is_dynamic |= self.outline.calls[earlier_calls..].iter().any(|call| {
            let head = call.callee.head().and_then(|name| name.split('.').next());
            head.is_none_or(|head| !class.scope.contains_key(head))
        });
        class.code = BodySummary::of_class(node, body, |name| match &class.scope.get(name)?.kind {
            DefinitionKind::Function(method) => Some(&method.code),
            _ => None,
        });
        bind(scope, name, definition(DefinitionKind::Class(class.into()), context, node));
    }

    fn assignment(&mut self, node: Node, scope: &mut ScopeOutline, context: BindingContext) {
        // `a = b = value` nests to the right.
        let chain: Vec<_> = std::iter::successors(Some(node), |link| {
            link.bound_value().filter(|right| right.kind() == NodeKind::Assignment)
        })
        .collect();
        let right = chain.last().and_then(|last| last.bound_value());
        if let Some(Expr::Call(call)) =
            right.filter(|value| value.kind() == NodeKind::Call).map(Expr::of)
        {
            self.outline.value_calls.push(*call);
        }
        for target in chain.iter().filter_map(|link| link.bound_target()) {
            let mut value = right.map(Expr::of);
            match (target.kind(), target.text()) {
                (_, "__all__") => {
                    self.outline.exports.get_or_insert_default().extend(value.clone())
                }
                (NodeKind::Attribute, _) => {
                    self.outline.stored_values.extend(value);
                    continue;
                }
                (NodeKind::Identifier, name) if right.is_some_and(is_frozen) => {
                    self.outline.frozen_tables.insert(name.to_owned());
                }
                (NodeKind::Identifier, _) => {}
                _ if self.listed_store(target, value.as_ref(), scope, context).is_some() => {
                    continue;
                }
                _ => {
                    if target.children().any(|part| part.identifier() == Some("__all__")) {
                        self.outline.exports.get_or_insert_default().push(Expr::Other);
                    }
                    bind_unknown(target, scope, context);
                    self.outline.stored_values.extend(value);
                    let changed =
                        target.as_subscript().and_then(|item| scope.get_mut(item.object.text()));
                    changed.into_iter().for_each(|table| table.is_ambiguous = true);
                    continue;
                }
            }
            if node.kind() == NodeKind::AugmentedAssignment {
                value = Some(Expr::Other);
            }
            value.iter_mut().for_each(|value| refer_to_earlier(value, target.text(), scope));
            let annotation = node.as_assignment().and_then(|one| one.annotation).map(Expr::of);
            let kind = DefinitionKind::Variable { annotation, value };
            bind(scope, target.text(), definition(kind, context, node));
        }
    }

    /// Binds the names of `for name in NAMES: globals()[name] = value`, if the table is constant.
    fn listed_store(
        &mut self,
        target: Node,
        value: Option<&Expr>,
        scope: &mut ScopeOutline,
        context: BindingContext,
    ) -> Option<()> {
        let item = target.as_subscript()?;
        let written = |value: Expr| match value.as_name().map(|name| scope.get(name)) {
            Some(Some(Definition {
                kind: DefinitionKind::Variable { value, .. },
                is_ambiguous: false,
                ..
            })) => value.clone(),
            _ => Some(value),
        };
        let Expr::Call(namespace) = written(Expr::of(item.object))? else { return None };
        if !matches!(namespace.callee.as_name()?, "globals" | "locals")
            || target.ancestors().any(|outer| outer.kind() == NodeKind::ClassDefinition)
        {
            return None;
        }
        let table = loop_table(item.index, None)?;
        let Expr::Items(items) = written(table.clone())? else { return None };
        let names = items.iter().map(|item| item.as_str().filter(|name| is_identifier(name)));
        // Only what is called says anything of the value, which differs from name to name.
        let value = value.filter(|value| matches!(value, Expr::Call(_))).unwrap_or(&Expr::Other);
        for name in names.collect::<Option<Vec<_>>>()? {
            let kind = DefinitionKind::Variable { annotation: None, value: Some(value.clone()) };
            bind(scope, name, definition(kind, context, target));
        }
        self.listed_stores.push((target.range(), table));
        Some(())
    }

    fn call(&mut self, node: Node) {
        let Expr::Call(call) = Expr::of(node) else { return };
        let argument = call.values().next().cloned().unwrap_or(Expr::Other);
        match call.callee.as_name() {
            Some("__all__.extend") => self.outline.exports.get_or_insert_default().push(argument),
            Some("__all__.append") => {
                self.outline.exports.get_or_insert_default().push(Expr::Items(vec![argument]));
            }
            _ => self.outline.calls.push(*call),
        }
    }
}

fn inner_calls(root: Node) -> Vec<Call> {
    let may_be_class = |argument: &Argument| {
        argument.value().identifier().is_some_and(|name| name.starts_with(char::is_uppercase))
    };
    let is_wanted = |node: &Node| {
        node.kind() == NodeKind::Call
            && node.parent().is_some_and(|p| {
                matches!(p.kind(), NodeKind::Block | NodeKind::ExpressionStatement)
            })
            && node.arguments().iter().any(may_be_class)
            && node.ancestors().any(|outer| outer.kind() == NodeKind::FunctionDefinition)
    };
    let call = |node| if let Expr::Call(call) = Expr::of(node) { Some(*call) } else { None };
    root.descendants().filter(is_wanted).filter_map(call).collect()
}

fn is_frozen(value: Node) -> bool {
    matches!(value.kind(), NodeKind::Tuple | NodeKind::ExpressionList)
        || value.callee().is_some_and(|f| matches!(f.text(), "frozenset" | "tuple"))
}

fn fields(class_body: Node) -> Vec<ClassField> {
    let statements = class_body.children().filter(|node| !node.kind().is_definition());
    let field = |node: Node| {
        let assignment = node.as_assignment()?;
        Some(ClassField {
            annotation: Expr::of(assignment.annotation?),
            name: assignment.target.identifier()?.to_owned(),
            value: assignment.value.map(Expr::of),
        })
    };
    statements.flat_map(Node::descendants).filter_map(field).collect()
}
