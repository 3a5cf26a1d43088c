//! The needs of one file. A global name is still a path in the file's own module.

use rustc_hash::FxHashSet;

use super::bindings::{Bindings, Meaning, imports};
use super::certain::{certain_block, certain_operands, fixed_condition, is_deferred, may_leave};
use super::patches::Stores;
use crate::lifecycle::{ApiPath, CallShape, Need, PythonFeature, Routine};
use crate::mine::files::ModuleFiles;
use crate::syntax::{Argument, Node, NodeKind, Token, Tree};

const GENERIC_BUILTINS: [&str; 6] = ["dict", "frozenset", "list", "set", "tuple", "type"];
const PLAIN_BUILTINS: [&str; 5] = ["bool", "bytes", "float", "int", "str"];

pub(in crate::mine) struct ModuleScan {
    pub(super) is_package: bool,
    pub(super) bindings: Bindings,
    /// The strings that `__all__` is given, if the module has one.
    pub(super) exports: Option<FxHashSet<String>>,
    pub(super) stores: Stores,
    pub(super) loading: Vec<(u32, Need)>,
    pub(super) routines: Vec<(u32, Routine)>,
}

impl ModuleScan {
    /// `None` for a file that is broken or too deep, or isn't what importing the module runs.
    pub(in crate::mine) fn of(tree: &Tree, module: &ModuleFiles) -> Option<Self> {
        let ending = if module.is_package { "/__init__.py" } else { ".py" };
        if module.source? != module.name.replace('.', "/") + ending || !tree.is_well_formed() {
            return None;
        }
        let root = tree.root();
        let (mut bindings, stores) = (Bindings::of(root, module), Stores::of(root, module));
        for name in &stores.globals {
            bindings.bind(name, Meaning::Unknown);
        }
        let is_lazy = |node: Node| {
            node.kind() == NodeKind::FutureImportStatement && node.text().contains("annotations")
        };
        let file = ScannedFile {
            module,
            path: ApiPath::new(module.name.as_str()),
            globals: &bindings,
            line_ends: memchr::memchr_iter(b'\n', tree.text().as_bytes()).collect(),
            evaluates_annotations: !root.children().any(is_lazy),
        };
        let mut walk = Walk::new(&file, Bindings::default());
        walk.block(root);
        if let Some(statement) = old_import_hook(root, module) {
            walk.add(statement, Need::Python(PythonFeature::FindModule));
        }
        let (loading, mut routines) = (walk.needs, Vec::new());
        file.add_routines(root, &bindings, "", &mut routines);
        let (is_package, exports) = (module.is_package, exports(root));
        Some(Self { is_package, bindings, exports, stores, loading, routines })
    }
}

fn exports(root: Node) -> Option<FxHashSet<String>> {
    let mut statements = root.children().filter(|one| one.text().starts_with("__all__")).peekable();
    statements.peek()?;
    Some(statements.flat_map(Node::descendants).filter_map(Node::string_value).collect())
}

/// The statement that installs an import hook, if no hook of the file has `find_spec`, and the
/// module has no other way to have submodules.
fn old_import_hook<'t>(root: Node<'t>, module: &ModuleFiles) -> Option<Node<'t>> {
    let installs = |one: &Node| {
        one.text().starts_with("sys.meta_path.append(")
            || one.text().starts_with("sys.meta_path.insert(")
    };
    let statement = root.children().find(installs)?;
    let fills_modules = |one: Node| !one.kind().is_definition() && one.text().contains("modules[");
    let is_old = root.text().contains("def find_module(") && !root.text().contains("find_spec");
    (is_old && !module.is_package && !root.children().any(fills_modules)).then_some(statement)
}

struct ScannedFile<'a> {
    module: &'a ModuleFiles<'a>,
    path: ApiPath,
    globals: &'a Bindings,
    line_ends: Vec<usize>,
    evaluates_annotations: bool,
}

impl ScannedFile<'_> {
    fn line(&self, node: Node) -> u32 {
        let start = usize::from(node.range().start());
        self.line_ends.partition_point(|&end| end < start) as u32 + 1
    }

    /// Adds the functions of a module's or a class's block. `prefix` is empty or ends in a dot.
    fn add_routines(
        &self,
        block: Node,
        scope: &Bindings,
        prefix: &str,
        routines: &mut Vec<(u32, Routine)>,
    ) {
        // Of several definitions, as with overloads, the last one counts.
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        let statements = Vec::from_iter(block.children());
        for statement in statements.into_iter().rev() {
            let Some(name) = statement.undecorated().definition_name() else { continue };
            if seen.insert(name.text()) && scope.get(name.text()) == Some(&Meaning::Defined) {
                found.push((statement, format!("{prefix}{}", name.text())));
            }
        }
        for (statement, name) in found.into_iter().rev() {
            match statement.undecorated().as_class() {
                Some(class) => {
                    let members = Bindings::of(class.body, self.module);
                    self.add_routines(class.body, &members, &format!("{name}."), routines);
                }
                None => routines.extend(self.routine(statement, name)),
            }
        }
    }

    fn routine(&self, statement: Node, name: String) -> Option<(u32, Routine)> {
        let function = statement.undecorated();
        // Any other decorator may catch a failure, or not call the function at all.
        let keeps_it = |one: Node| matches!(one.text(), "classmethod" | "staticmethod");
        if !statement.decorators().all(keeps_it) || is_deferred(function) {
            return None;
        }
        let (body, parameters) = (function.body()?, function.parameters());
        let mut walk = Walk::new(self, Bindings::of(body, self.module));
        walk.is_function = true;
        if let Some((class, _)) = name.rsplit_once('.')
            && statement == function
            && let Some(first) = parameters.first().map(|first| first.name.text())
            && walk.locals.get(first).is_none()
        {
            walk.receiver = Some((class, first));
        }
        for parameter in &parameters {
            walk.locals.bind(parameter.name.text(), Meaning::Unknown);
        }
        walk.block(body);
        let start = self.line(function);
        let needs = Vec::from_iter(walk.needs.into_iter().map(|(line, need)| (line - start, need)));
        (!needs.is_empty()).then_some((start, Routine { name, needs }))
    }
}

/// Follows the code that surely runs in a module or a function.
struct Walk<'a> {
    file: &'a ScannedFile<'a>,
    /// The names of the function, and of the class bodies that are being run.
    locals: Bindings,
    is_function: bool,
    /// In a method, the name of its class and that of `self`.
    receiver: Option<(&'a str, &'a str)>,
    is_annotation: bool,
    needs: Vec<(u32, Need)>,
    seen: FxHashSet<Need>,
}

impl<'a> Walk<'a> {
    fn new(file: &'a ScannedFile<'a>, locals: Bindings) -> Self {
        Self {
            file,
            locals,
            is_function: false,
            receiver: None,
            is_annotation: false,
            needs: Vec::new(),
            seen: FxHashSet::default(),
        }
    }

    fn add(&mut self, node: Node, need: Need) {
        if self.seen.insert(need.clone()) {
            self.needs.push((self.file.line(node), need));
        }
    }

    /// Gives whether the code after the block surely runs too, unless something fails.
    fn block(&mut self, block: Node) -> bool {
        block.children().all(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: Node) -> bool {
        if fixed_condition(statement).is_some() {
            return certain_block(statement).is_none_or(|branch| self.block(branch));
        }
        match statement.kind() {
            kind if kind.is_import() => {
                for import in imports(statement, self.file.module) {
                    self.add(import.node, Need::Import(import.path));
                }
                return true;
            }
            kind if kind.is_definition() => return self.definition(statement),
            NodeKind::RaiseStatement => return false,
            NodeKind::ExpressionStatement | NodeKind::ReturnStatement => {
                statement.children().for_each(|part| self.expression(part));
            }
            NodeKind::IfStatement | NodeKind::WhileStatement | NodeKind::MatchStatement => {
                statement.children().take(1).for_each(|head| self.expression(head));
            }
            NodeKind::ForStatement => {
                statement.bound_value().into_iter().for_each(|items| self.expression(items));
            }
            NodeKind::WithStatement => {
                statement.with_items().take(1).for_each(|item| self.expression(item.value));
            }
            _ => {}
        }
        certain_block(statement).is_none_or(|block| self.block(block)) && !may_leave(statement)
    }

    fn definition(&mut self, statement: Node) -> bool {
        for decorator in statement.decorators() {
            match self.path(decorator) {
                Some(path) => {
                    let shape = CallShape { positional: 1, ..CallShape::default() };
                    self.add(decorator, Need::Call(path, shape));
                }
                None => self.expression(decorator),
            }
        }
        let definition = statement.undecorated();
        if let Some(class) = definition.as_class() {
            definition.arguments().into_iter().for_each(|base| self.expression(base.value()));
            let outer = (self.locals.names.clone(), self.is_function, self.receiver);
            for name in Bindings::of(class.body, self.file.module).names.keys() {
                self.locals.bind(name, Meaning::Unknown);
            }
            (self.is_function, self.receiver) = (false, None);
            let goes_on = self.block(class.body);
            (self.locals.names, self.is_function, self.receiver) = outer;
            return goes_on;
        }
        for parameter in definition.parameters() {
            parameter.default.into_iter().for_each(|default| self.expression(default));
            self.annotation(parameter.annotation);
        }
        self.annotation(definition.as_function().and_then(|function| function.returns));
        true
    }

    fn annotation(&mut self, annotation: Option<Node>) {
        if let Some(annotation) = annotation
            && self.file.evaluates_annotations
        {
            self.is_annotation = true;
            self.expression(annotation);
            self.is_annotation = false;
        }
    }

    fn expression(&mut self, node: Node) {
        match node.kind() {
            NodeKind::Identifier => return,
            NodeKind::Attribute => {
                match (self.path(node), node.attribute_object()) {
                    (Some(path), _) if self.is_annotation => self.add(node, Need::Annotation(path)),
                    (Some(path), _) => self.add(node, Need::Read(path)),
                    (None, Some(object)) => self.expression(object),
                    (None, None) => {}
                }
                return;
            }
            NodeKind::Call if !self.is_annotation => return self.call(node),
            NodeKind::Assignment | NodeKind::AugmentedAssignment => {
                node.bound_value().into_iter().for_each(|value| self.expression(value));
                if !self.is_function {
                    self.annotation(node.as_assignment().and_then(|one| one.annotation));
                }
                return;
            }
            NodeKind::Subscript if self.is_builtin_class(node) => {
                self.add(node, Need::Python(PythonFeature::GenericBuiltins));
            }
            NodeKind::BinaryOperator if self.is_union(node) => {
                self.add(node, Need::Python(PythonFeature::UnionOperator));
            }
            _ => {}
        }
        certain_operands(node).for_each(|operand| self.expression(operand));
    }

    fn call(&mut self, call: Node) {
        let Some(callee) = call.callee() else { return };
        let mut shape = CallShape::default();
        for argument in call.arguments() {
            self.expression(argument.value());
            match argument {
                Argument::Positional(_) => shape.positional += 1,
                Argument::Keyword { name, .. } => shape.keywords.push(name.text().to_owned()),
                Argument::Star(_) | Argument::DoubleStar(_) => shape.is_open = true,
            }
        }
        if let Some(path) = self.path(callee) {
            return self.add(callee, Need::Call(path, shape));
        }
        if let (Some(method), Some((class, receiver))) = (callee.as_attribute(), self.receiver) {
            let (object, name) = (method.object.text(), method.name.text());
            // Python renames a private name for each class.
            if name.starts_with("__") && !name.ends_with("__") {
                return;
            }
            if object == receiver {
                return self.add(callee, Need::Method(name.to_owned(), shape));
            }
            if object == "super()" || object == format!("super({class}, {receiver})") {
                return self.add(callee, Need::Super(name.to_owned(), shape));
            }
        }
        self.expression(callee);
    }

    /// The path of a dotted name that starts with a global, or with a local import.
    fn path(&self, node: Node) -> Option<ApiPath> {
        let parts = node.dotted_name()?;
        let start = match (self.locals.get(parts[0]), self.file.globals.get(parts[0])) {
            (Some(Meaning::Imported(path)), _) => path.clone(),
            (Some(_), _) | (None, Some(Meaning::Unknown)) => return None,
            (None, None) if self.file.globals.stars.is_empty() => return None,
            (None, _) => self.file.path.child(parts[0]),
        };
        Some(parts[1..].iter().fold(start, |path, name| path.child(name)))
    }

    /// Whether the node is a class such as `int`, or a generic one such as `list[int]`.
    fn is_builtin_class(&self, node: Node) -> bool {
        let generic = node.as_subscript().map(|subscript| subscript.object);
        let name = generic.unwrap_or(node).text();
        (GENERIC_BUILTINS.contains(&name) || generic.is_none() && PLAIN_BUILTINS.contains(&name))
            && self.locals.get(name).is_none()
            && self.file.globals.get(name).is_none()
            && self.file.globals.stars.is_empty()
    }

    fn is_union(&self, node: Node) -> bool {
        node.as_binary().is_some_and(|union| {
            union.operator == Token::Pipe
                && self.is_builtin_class(union.left)
                && (union.right.kind() == NodeKind::None || self.is_builtin_class(union.right))
        })
    }
}
