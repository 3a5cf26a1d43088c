//! Keeps a release that was only read from knowing less than its probed neighbours did.

use crate::lifecycle::{
    ApiPath, Coverage, History, Kind, Notice, ReleaseIndex, Status, Surface, Symbol, Trigger, Type,
};

/// Where the reader leaves a module open, marks the names that other releases have as absent if
/// the reader doesn't see them and the neighbouring releases surely lack them.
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
    let open = surface.symbols.iter().filter(|(_, symbol)| is_open(symbol)).map(|(path, _)| path);
    let known =
        open.filter(|module| neighbours.iter().all(|release| is_closed_in(*release, module)));
    let absent: Vec<ApiPath> = known
        .flat_map(|module| {
            (0..history.releases().len()).flat_map(|at| history.children(at, module))
        })
        .filter(|(path, _)| neighbours.iter().all(|release| lacks(*release, path)))
        .map(|(path, _)| path.clone())
        .collect();
    for path in absent {
        let status = Status::Tombstone(Notice { trigger: Trigger::Access, replacement: None });
        surface
            .symbols
            .entry(path)
            .or_insert(Symbol { status, ..Symbol::attribute(Type::Unknown) });
    }
}
