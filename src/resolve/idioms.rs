//! The names by which code spells guards and declarations.
//!
//! Python's own are listed here, and those of other libraries in data/idioms.toml. Most match the
//! last part of a dotted name, since projects re-export and vendor them.

use std::sync::LazyLock;

use regex::Regex;

use super::failure::Failures;
use super::library_idioms::{VersionField, library_idioms};
use super::summary::FunctionStyle;
use crate::syntax::Token;

/// What an exception class catches; `None` if it catches everything.
pub(super) fn caught_by(exception: &str) -> Option<Failures> {
    Some(match exception {
        "Exception" | "BaseException" => return None,
        "ModuleNotFoundError" => Failures::MODULE,
        "AttributeError" => Failures::ATTRIBUTE,
        "NameError" => Failures::NAME,
        "TypeError" => Failures::CALL,
        "ValueError" | "KeyError" => Failures::VALUE,
        _ if exception.ends_with("ImportError") => Failures::ANY_IMPORT,
        _ if exception.ends_with("Warning") => Failures::WARNING,
        // A constant such as `ERRORS` is a tuple that may hold any of them.
        _ if !exception.contains(char::is_lowercase) => Failures::ERROR,
        _ => Failures::empty(),
    })
}

/// Context managers whose arguments are exceptions to swallow.
pub(super) const SUPPRESSORS: &[&str] = &["suppress"];

/// Whether a test calls this to demand the exception in its first argument.
pub(super) fn expects_error(function: &str) -> bool {
    function.starts_with("assertRaises") || library_idioms().tests.expect_error.matches(function)
}

/// Whether code under this context manager or decorator means to warn.
pub(super) fn expects_warning(function: &str) -> bool {
    function.starts_with("assertWarns") || library_idioms().tests.expect_warning.matches(function)
}

/// Whether a decorator changes how a test treats warnings.
pub(super) fn filters_warnings(decorator: &str) -> bool {
    library_idioms().tests.warning_filters.matches(decorator)
}

/// Whether a call of this dotted name never returns.
pub(super) fn exits(callee: &[&str]) -> bool {
    let is_pythons = matches!(
        callee,
        ["exit" | "quit"] | ["sys", "exit"] | ["os", "_exit"] | ["self", "skipTest" | "fail"]
    );
    is_pythons || library_idioms().exits.certain.iter().any(|parts| parts[..] == *callee)
}

/// Whether another package's function of this name may never return, as `parser.error` doesn't.
pub(super) fn may_not_return(name: &str) -> bool {
    library_idioms().exits.possible.matches(name)
}

/// Whether the text of a statement that doesn't parse shows a way out of its block.
pub(super) fn may_exit(statement: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^assert\b|^(?s:(if|try)\b.*\b(return|raise|continue|break|exit|skip))")
            .expect("the pattern is valid")
    });
    PATTERN.is_match(statement)
}

/// For a decorator that takes a condition, the outcome under which the test is expected to pass.
pub(super) fn runs_when(decorator: &str) -> Option<bool> {
    match decorator {
        "skipIf" => Some(false),
        "skipUnless" => Some(true),
        _ if library_idioms().tests.skip_if.matches(decorator) => Some(false),
        _ => None,
    }
}

/// Whether a decorator marks a test that isn't expected to pass at all.
pub(super) fn never_passes(decorator: &str) -> bool {
    matches!(decorator, "skip" | "expectedFailure")
        || library_idioms().tests.never_pass.matches(decorator)
}

/// Whether a variable of this name decorates all tests of its module or class.
pub(super) fn holds_test_marks(variable: &str) -> bool {
    library_idioms().tests.mark_variables.matches(variable)
}

/// The methods that run before the tests of their class, and may skip them.
pub(super) fn set_up_methods() -> impl Iterator<Item = &'static str> {
    let others = library_idioms().tests.set_up_methods.iter().map(String::as_str);
    ["setUp", "setUpClass"].into_iter().chain(others)
}

/// The module from which a test runner takes the fixtures for the tests in its folder.
pub(super) fn fixture_module() -> &'static str {
    &library_idioms().tests.fixture_module
}

/// For a function that imports a module or else skips the test, the keyword of the lowest version.
pub(super) fn import_or_skip_keyword(function: &str) -> Option<&'static str> {
    let known = &library_idioms().tests.import_or_skip;
    if known.function == function { Some(&known.version_keyword) } else { None }
}

/// Whether a test's helper of this name sets an attribute or an item, and undoes that later.
pub(super) fn patches_temporarily(function: &str) -> bool {
    function == "patch" || library_idioms().tests.patchers.matches(function)
}

/// The functions with which a package declares that other distributions may add modules to it.
pub(super) fn namespace_functions() -> impl Iterator<Item = &'static str> {
    let others = library_idioms().modules.namespace_functions.iter().map(String::as_str);
    ["extend_path"].into_iter().chain(others)
}

/// Whether a module is `typing`, or offers the same names.
pub(super) fn is_typing_module(module: &str) -> bool {
    module == "typing" || library_idioms().modules.typing_backports.matches(module)
}

/// Whether a module of Python's has the classes that annotations use for containers and protocols.
/// Objects of any class may fit those.
pub(super) fn has_hint_classes(module: &str) -> bool {
    matches!(
        module,
        "abc"
            | "builtins"
            | "collections"
            | "collections.abc"
            | "contextlib"
            | "numbers"
            | "typing"
    )
}

/// Whether a built-in name came after Python 3.7. No other bare name is worth a look-up.
pub(super) fn is_newer_builtin(name: &str) -> bool {
    matches!(
        name,
        "aiter"
            | "anext"
            | "BaseExceptionGroup"
            | "EncodingWarning"
            | "ExceptionGroup"
            | "frozendict"
            | "ImportCycleError"
            | "PythonFinalizationError"
            | "sentinel"
    )
}

/// Whether a name or a string in a condition is evidently about the platform or the interpreter.
pub(super) fn is_about_platforms(word: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let words = "platform|implementation|windows|win32|darwin|macos|linux|posix|android|bsd\
            |sunos|solaris|pypy|jython|java|graal|ironpython|micropython|(^|_)(nt|win|mac|osx|ios|aix)($|_)";
        Regex::new(&format!("(?i){words}")).expect("the pattern is valid")
    });
    PATTERN.is_match(word)
}

/// The kind of function that a decorator makes. `None` if it may change the function's result.
pub(super) fn style_of(decorator: &str) -> Option<FunctionStyle> {
    Some(match decorator {
        "staticmethod" => FunctionStyle::Static,
        "classmethod" => FunctionStyle::ClassMethod,
        "contextmanager" | "asynccontextmanager" => FunctionStyle::ContextManager,
        "abstractmethod" | "cache" | "final" | "lru_cache" | "override" | "wraps" => {
            FunctionStyle::Plain
        }
        _ if library_idioms().tests.fixtures.matches(decorator) => FunctionStyle::Fixture,
        _ if decorator.ends_with("property") => FunctionStyle::Property,
        _ => return None,
    })
}

/// Class decorators that add only special methods.
pub(super) const PLAIN_CLASS_DECORATORS: &[&str] = &["dataclass", "final", "total_ordering"];

/// Methods that change a list or a dictionary in place.
pub(super) const MUTATORS: &[&str] =
    &["append", "clear", "extend", "insert", "pop", "popitem", "remove", "setdefault", "update"];

/// Methods that add to a list, a set or a dictionary.
pub(super) const ADDERS: &[&str] = &["add", "append", "extend", "insert", "setdefault", "update"];

/// Attributes through which code finds out what names or parameters something has.
pub(super) const INTROSPECTION: &[&str] =
    &["__all__", "__code__", "__dict__", "__doc__", "__signature__"];

/// Whether a package gives its own version under an attribute of this name.
pub(super) fn is_version_attribute(name: &str) -> bool {
    let name = name.trim_matches('_').to_ascii_lowercase();
    library_idioms().versions.attributes.matches(&name) || is_version_getter(&name)
}

/// Whether a package's function of this name returns its version.
pub(super) fn is_version_getter(name: &str) -> bool {
    library_idioms().versions.getters.matches(name)
}

/// The part of a parsed version that an attribute of this name holds.
pub(super) fn version_field(name: &str) -> Option<VersionField> {
    library_idioms().versions.fields.get(name).copied()
}

/// Whether a callable of this name turns a string into a comparable version.
pub(super) fn parses_versions(name: &str) -> bool {
    library_idioms().versions.parsers.matches(name)
}

/// Whether a call is recognised by this name alone, even if the callee can't be followed.
pub(super) fn is_idiom(name: &str) -> bool {
    runs_when(name).is_some() || never_passes(name) || parses_versions(name) || reads_metadata(name)
}

/// Whether a function of this name takes the name of an installed distribution.
pub(super) fn reads_metadata(name: &str) -> bool {
    matches!(name, "version" | "distribution")
        || library_idioms().versions.metadata_readers.matches(name)
}

/// Whether a name from another package is evidently a version, or the outcome of a test of one.
pub(super) fn is_about_versions(name: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = &library_idioms().versions.flag_patterns;
        Regex::new(&patterns.join("|")).expect("the patterns are valid")
    });
    PATTERN.is_match(name)
}

/// Whether a string is a version, such as `2.0.dev0`, or a bound, such as `>=2`.
pub(super) fn spells_version(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([<>=!~]=? ?)?\d+(\.[\w.*]+)?$").expect("the pattern is valid")
    });
    PATTERN.is_match(text)
}

/// The `name` of a requirement such as `name>=2`.
pub(super) fn required_name(text: &str) -> Option<&str> {
    let (name, bounds) = text.split_at(text.find(['<', '>', '=', '!', '~'])?);
    bounds.split(',').all(|bound| spells_version(bound.trim())).then_some(name.trim())
}

/// The method behind an operator, without its underscores.
pub(super) fn binary_method(operator: Token) -> &'static str {
    match operator {
        Token::Plus | Token::PlusEqual => "add",
        Token::Minus | Token::MinusEqual => "sub",
        Token::Star | Token::StarEqual => "mul",
        Token::Slash | Token::SlashEqual => "truediv",
        Token::DoubleSlash | Token::DoubleSlashEqual => "floordiv",
        Token::Percent | Token::PercentEqual => "mod",
        Token::DoubleStar | Token::DoubleStarEqual => "pow",
        Token::At | Token::AtEqual => "matmul",
        Token::Ampersand | Token::AmpersandEqual => "and",
        Token::Pipe | Token::PipeEqual => "or",
        Token::Caret | Token::CaretEqual => "xor",
        Token::LeftShift | Token::LeftShiftEqual => "lshift",
        Token::RightShift | Token::RightShiftEqual => "rshift",
        Token::Less => "lt",
        Token::LessEqual => "le",
        Token::Greater => "gt",
        Token::GreaterEqual => "ge",
        Token::EqualEqual => "eq",
        _ => "ne",
    }
}
