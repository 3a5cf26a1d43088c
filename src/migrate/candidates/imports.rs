//! Rewrites for an imported name, which change its import and all its uses at once.

use std::rc::Rc;

use super::history::{by_other_names, name_successors};
use super::import_plan::{ImportPlan, carry_out};
use super::ranking::ranked;
use super::rules::{MarkedCode, by_expression_rules, offer_of, rules_for_name};
use crate::check::Cause;
use crate::migrate::code::ImportBinding;
use crate::migrate::context::FixContext;
use crate::migrate::edit::narrowed;
use crate::migrate::fix::{Fix, Offer, Rewrite, Successor, into_fixes};
use crate::migrate::grading::{graded, graded_for_uses};
use crate::migrate::imports::{check_star_imports, doubt_of_builtin, is_free, module_of};
use crate::patterns::{Applicability, Pattern};

const NAME_IS_NEEDED: &str = "Other code may need the imported name.";

/// The candidates for a finding in an import, or on a bare use of an imported name; otherwise
/// `None`.
pub(super) fn import_fixes(cx: &mut FixContext, cause: &Cause) -> Option<Vec<Rc<Fix>>> {
    let marked = cx.file.root.covering(cause.problem.range)?;
    let statement = marked.ancestors().take(3).find(|one| one.kind().is_import());
    let beside = statement.iter().flat_map(|one| cx.file.names.imports_in(one.range()));
    let is_marked =
        |import: &&ImportBinding| import.parts().any(|part| part.contains_range(marked.range()));
    let mut imports: Vec<_> = beside.filter(is_marked).cloned().collect();
    if imports.is_empty() && cx.file.names.uses_in(marked.text(), marked.range()).contains(&marked)
    {
        let [import] = cx.file.names.imports_at(marked.text(), marked)[..] else { return None };
        // The finding may be about a name that another module of the project passes on.
        if import.package().is_empty() || cx.libraries.is_usable(import.package()).is_none() {
            return None;
        }
        imports.push(import.clone());
    }
    let marked_imports = imports.first()?.item.range().cover(imports.last()?.item.range());
    let key = (marked_imports, cause.problem.access.name.to_string(), cause.suggestion.clone());
    if let Some(known) = cx.import_fixes.get(&key) {
        return Some(known.clone());
    }
    let plans: Vec<_> = imports.iter().map(|import| plans_for(cx, cause, import)).collect();
    // A finding on the module marks several names. The n-th fix takes the n-th plan of each, or its
    // last.
    let count = plans.iter().map(Vec::len).max().unwrap_or_default();
    let choice = |rank: usize| {
        plans.iter().map(|all| all.get(rank).or(all.last())).collect::<Option<Vec<_>>>()
    };
    let rewrites =
        (0..count).filter_map(choice).filter_map(|plans| carry_out(&cx.file, &imports, &plans));
    let rewrites: Vec<_> = rewrites.collect();
    let fixes =
        into_fixes(cx.file.source(), rewrites.into_iter().map(|one| graded(cx, one, Some(cause))));
    cx.import_fixes.insert(key, fixes.clone());
    Some(fixes)
}

/// The plans for one imported name, best first.
///
/// Importing a successor is the smallest change, so it comes first. But a rule that matches the
/// uses themselves knows how their arguments must change, and then rewriting the uses comes first.
fn plans_for<'a>(
    cx: &mut FixContext<'a, '_>,
    cause: &Cause,
    import: &ImportBinding<'a>,
) -> Vec<ImportPlan> {
    let mut by_name = Vec::new();
    for rule in rules_for_name(cx, &import.full) {
        let template = rule.expression().and_then(|expression| expression.template.as_ref());
        let title = template.map(|template| format!("Replace with `{template}`"));
        let offer =
            title.or(rule.note.clone()).and_then(|title| offer_of(&cx.libraries, rule, title));
        by_name.extend(offer.map(|offer| (rule, offer, template.and_then(Pattern::name))));
    }
    let is_for_the_name = |id: &String| by_name.iter().any(|(rule, ..)| rule.id == *id);
    let by_uses = rewritten_uses(cx, cause, import, &is_for_the_name);
    let knows_more = by_uses
        .as_ref()
        .is_some_and(|plan| plan.offer.rule_id.as_ref().is_some_and(|id| !is_for_the_name(id)));
    // A rule that is only shown for a use stops the rules for the name, as it does elsewhere.
    let is_shown_only = |plan: &ImportPlan| {
        plan.offer.applicability == Applicability::Display
            && plan.offer.note.as_deref() != Some(NAME_IS_NEEDED)
    };
    if knows_more && by_uses.as_ref().is_some_and(is_shown_only) {
        return Vec::from_iter(by_uses);
    }
    let (first, last) = if knows_more { (by_uses, None) } else { (None, by_uses) };
    let mut plans = Vec::from_iter(first);
    let mut advice = Vec::new();
    for (rule, offer, name) in by_name {
        if let Some(name) = name {
            let successor = Successor { name, offer: offer.clone(), modules: rule.modules.clone() };
            plans.extend(import_instead(cx, import, successor));
        }
        let offer = offer.limited(Applicability::Display, "Not every use can be rewritten.");
        advice.push(ImportPlan { offer, import: None, edits: Vec::new() });
    }
    if plans.is_empty() && advice.is_empty() {
        let successors = name_successors(&cx.libraries, cause, &import.full).into_iter();
        plans.extend(successors.filter_map(|successor| import_instead(cx, import, successor)));
    }
    plans.extend(last);
    if plans.is_empty() { advice } else { plans }
}

/// Imports the successor instead. It gets the old name as an alias, unless nothing else needs that
/// name.
fn import_instead<'a>(
    cx: &mut FixContext<'a, '_>,
    import: &ImportBinding<'a>,
    Successor { name, offer, modules }: Successor,
) -> Option<ImportPlan> {
    let old = import.bound.text();
    let (source, last) = name.rsplit_once('.').unwrap_or(("", &name));
    let uses = cx.file.names.uses_of(import.bound);
    let has_unseen_uses = import.scope == cx.file.root && cx.file.others.may_need(old);
    let offer = graded_for_uses(cx, offer, (&import.full, &name), &uses, has_unseen_uses);
    if source == "builtins" {
        // Without the import, the name would mean whatever an outer scope binds.
        let is_seen = last == old
            && cx.file.names.is_only_binding(import)
            && cx.file.names.bindings_at(old, import.scope).is_empty()
            && !cx.file.is_exported(import.bound);
        let offer = offer.doubted(check_star_imports(cx, old, &name)?);
        let offer = offer.doubted(doubt_of_builtin(&cx.file, old));
        return is_seen.then(|| ImportPlan { offer, import: None, edits: Vec::new() });
    }
    let is_module = module_of(&cx.libraries, &name, &modules) == name;
    if import.source.is_none() || source.is_empty() {
        let item = if name == old { name.clone() } else { format!("{name} as {old}") };
        let is_bound_whole = import.target() == import.full;
        return (is_module && is_bound_whole).then(|| ImportPlan {
            offer,
            import: Some((None, item)),
            edits: Vec::new(),
        });
    }
    if !is_module && module_of(&cx.libraries, &name, &modules) != source {
        return None;
    }
    let may_rename = !import.has_alias
        && cx.file.names.is_only_binding(import)
        && !uses.is_empty()
        && cx.file.names.star_modules.is_empty()
        && !cx.file.is_exported(import.bound);
    if may_rename && cx.file.names.imports.iter().any(|other| other.full == name) {
        return None;
    }
    let (item, edits) = if last == old || may_rename && is_free(&cx.file, last) {
        let edits = uses.iter().filter_map(|used| narrowed(cx.file.source(), used.range(), last));
        (last.to_owned(), edits.collect())
    } else {
        (format!("{last} as {old}"), Vec::new())
    };
    Some(ImportPlan { offer, import: Some((Some(source.to_owned()), item)), edits })
}

/// Rewrites every use, so that the import can go. The offer is that of the first rule which matches
/// more than the bare name, if there is one.
fn rewritten_uses<'a>(
    cx: &mut FixContext<'a, '_>,
    cause: &Cause,
    import: &ImportBinding<'a>,
    is_for_the_name: &dyn Fn(&String) -> bool,
) -> Option<ImportPlan> {
    let knows_more = |offer: &Offer| offer.rule_id.iter().any(|id| !is_for_the_name(id));
    let uses = cx.file.names.uses_through(import);
    let binds_package = import.target() != import.full;
    let mut plan: Option<ImportPlan> = None;
    for used in &uses {
        let by_rules =
            by_expression_rules(cx, MarkedCode { range: used.range(), is_about_its_use: false });
        let Rewrite { offer, edits } =
            ranked(by_rules, || by_other_names(cx, cause, used.range())).into_iter().next()?;
        if edits.is_empty() {
            return Some(ImportPlan { offer, import: None, edits });
        }
        plan = Some(match plan {
            Some(ImportPlan { offer: earlier, edits: mut all, .. }) => {
                all.extend(edits);
                let leads = knows_more(&offer) && !knows_more(&earlier);
                let offer = if leads { offer.and(&earlier) } else { earlier.and(&offer) };
                ImportPlan { offer, import: None, edits: all }
            }
            None => ImportPlan { offer, import: None, edits },
        });
    }
    let mut plan = plan?;
    // `import a.b` also binds `a`, which other code may use.
    if binds_package
        && cx.file.names.is_only_binding(import)
        && cx.file.names.uses_of(import.bound).len() > uses.len()
    {
        plan.import = Some((None, import.package().to_owned()));
    }
    if !binds_package
        && (!cx.file.names.is_only_binding(import) || cx.file.is_exported(import.bound))
    {
        plan.offer = plan.offer.limited(Applicability::Display, NAME_IS_NEEDED);
    }
    Some(plan)
}
