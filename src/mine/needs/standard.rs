//! Which needs every release of Python meets. They are most of all, and not worth storing.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::lifecycle::{
    ApiPath, CallShape, Found, History, Kind, Need, Reached, Receiver, ReleaseIndex, Signature,
    Symbol, Symbols, bundled_history, stdlib,
};
use crate::syntax::ParameterKind;

static PYTHON: LazyLock<Option<History>> =
    LazyLock::new(|| History::merge(bundled_history(stdlib::DISTRIBUTION).into_iter().collect()));

struct PythonRelease<'a>(&'a History, ReleaseIndex);

impl Symbols for PythonRelease<'_> {
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        self.0.symbol(self.1, path)
    }
}

/// Whether the need is of the standard library, and no release is known to lack it. What is
/// deprecated counts as lacking, since only that can go in the next releases.
pub(super) fn is_always_met(need: &Need) -> bool {
    static KNOWN: LazyLock<Mutex<FxHashMap<Need, bool>>> = LazyLock::new(Mutex::default);
    let (Some(python), Some(path)) = (PYTHON.as_ref(), need.path()) else { return false };
    if !stdlib::is_module(path.top_level()) {
        return false;
    }
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(answer) = known().get(need) {
        return *answer;
    }
    let answer = is_steady(python, path, need);
    known().insert(need.clone(), answer);
    answer
}

fn is_steady(python: &History, path: &ApiPath, need: &Need) -> bool {
    let top_level = ApiPath::new(path.top_level());
    let mut fits = Vec::new();
    for release in python.indices().map(|at| PythonRelease(python, at)) {
        let Some(module) = release.symbol(&top_level) else {
            return !python.ever_has(&top_level);
        };
        match release.reach(path) {
            _ if module.status.notice().is_some() => return false,
            Reached::Missing(_) => return false,
            Reached::Found(found, _) if found.status.notice().is_some() => return false,
            Reached::Found(found, _) => {
                if let (Need::Call(_, shape), Some(signature)) = (need, signature(&release, &found))
                {
                    fits.push(fit(signature, shape));
                }
            }
            Reached::Unknown => {}
        }
    }
    fits.windows(2).all(|pair| pair[0] == pair[1])
}

fn signature<'a>(release: &'a PythonRelease, found: &Found<'a>) -> Option<&'a Signature> {
    let kind = match found.kind? {
        Kind::Class(_) => release.member(&found.path, "__init__", Receiver::Class).found()?.kind?,
        kind => kind,
    };
    let Kind::Function(function) = kind else { return None };
    function.signature.as_ref()
}

/// All of a signature that decides whether the call binds: which keywords it takes, how many of
/// the positions, and how many parameters it requires.
fn fit(signature: &Signature, shape: &CallShape) -> (Vec<bool>, usize, usize) {
    let takes = |keyword: &String| {
        signature.has(ParameterKind::DoubleStar) || signature.parameter(keyword).is_some()
    };
    let named = || signature.parameters.iter().filter(|one| !one.is_variadic());
    let positions = named().filter(|one| one.kind <= ParameterKind::Ordinary);
    (
        shape.keywords.iter().map(takes).collect(),
        positions.take(shape.positional as usize + 1).count(),
        named().filter(|one| one.default.is_none()).count(),
    )
}
