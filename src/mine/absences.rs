//! Lets a release that was only read borrow, from its probed neighbours, the knowledge that a name
//! is absent, and from any neighbours the names that compiled code adds.

use crate::lifecycle::{
    ApiPath, Coverage, History, Kind, Notice, ReleaseIndex, Status, Surface, Symbol, Trigger, Type,
};

/// In each module that the reader left open, marks a name from other releases as absent if the
/// reader did not see it and both neighbouring releases surely lack it.
pub(crate) fn keep_known_absences(surface: &mut Surface, history: &History) {
    let neighbours = match history.coverage(&surface.release.version) {
        Coverage::WithinSeries(before, after) | Coverage::BetweenSeries(before, after) => {
            [before, after]
        }
        Coverage::After(newest) => [newest, newest],
        Coverage::Exact(_) | Coverage::Before => return,
    };
    let is_open = |symbol: &Symbol| matches!(&symbol.kind, Kind::Module(module) if module.is_open);
    let is_closed_in = |release: ReleaseIndex, module: &ApiPath| {
        history
            .symbol(release, module)
            .is_some_and(|s| matches!(s.kind, Kind::Module(_)) && !is_open(s))
    };
    let lacks = |release: ReleaseIndex, path: &ApiPath| {
        history.symbol(release, path).is_none_or(|symbol| {
            matches!(&symbol.status, Status::Tombstone(notice) if notice.trigger == Trigger::Access)
        })
    };
    let mut absent = Vec::new();
    for (module, symbol) in &surface.symbols {
        if !is_open(symbol) || !neighbours.iter().all(|release| is_closed_in(*release, module)) {
            continue;
        }
        for path in history.children_ever(module) {
            if neighbours.iter().all(|release| lacks(*release, path)) {
                absent.push(path.clone());
            }
        }
    }
    for path in absent {
        let status = Status::Tombstone(Notice { trigger: Trigger::Access, replacement: None });
        surface
            .symbols
            .entry(path)
            .or_insert(Symbol { status, ..Symbol::attribute(Type::Unknown) });
    }
}

/// Makes uncertain each name that a neighbouring release has in one of these scopes, and this one
/// seems to lack. Some linkers store a string as the end of a longer one, where we don't find it.
pub(super) fn keep_compiled_names(
    surface: &mut Surface,
    history: &History,
    scopes: impl Iterator<Item = ApiPath>,
) {
    let neighbours = match history.coverage(&surface.release.version) {
        Coverage::WithinSeries(before, after) | Coverage::BetweenSeries(before, after) => {
            [before, after]
        }
        Coverage::Exact(only) | Coverage::After(only) => [only, only],
        Coverage::Before => return,
    };
    for scope in scopes {
        if !surface.symbols.contains_key(&scope) {
            continue;
        }
        for (path, known) in neighbours.iter().flat_map(|at| history.children(*at, &scope)) {
            let is_submodule = surface.symbols.contains_key(&scope.submodule(path.name()));
            if is_submodule || matches!(known.status, Status::Tombstone(_)) {
                continue;
            }
            let symbol = Symbol { status: Status::Uncertain, ..Symbol::attribute(Type::Unknown) };
            surface.symbols.entry(path.clone()).or_insert(symbol);
        }
    }
}
