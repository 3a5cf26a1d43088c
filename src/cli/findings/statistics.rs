//! Findings counted by rule, and within a rule by API.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::cli::output::printable;
use crate::workspace::Diagnostic;

/// The most frequent come first.
#[derive(Serialize)]
pub(in crate::cli) struct Statistics<'d>(Vec<RuleCount<'d>>);

#[derive(Serialize)]
struct RuleCount<'d> {
    rule: &'static str,
    severity: &'static str,
    count: usize,
    symbols: Vec<SymbolCount<'d>>,
}

#[derive(Serialize)]
struct SymbolCount<'d> {
    library: Option<&'d str>,
    symbol: Option<&'d str>,
    count: usize,
}

impl<'d> Statistics<'d> {
    pub(in crate::cli) fn of(diagnostics: &'d [Diagnostic]) -> Self {
        let mut counts: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
        for one in diagnostics {
            let of_rule = counts.entry((one.rule, one.severity)).or_default();
            *of_rule.entry((one.library.as_deref(), one.symbol.as_deref())).or_default() += 1;
        }
        let mut rules = Vec::new();
        for ((rule, severity), of_rule) in counts {
            let count = of_rule.values().sum();
            let mut symbols: Vec<_> = (of_rule.into_iter())
                .map(|((library, symbol), count)| SymbolCount { library, symbol, count })
                .collect();
            symbols.sort_by_key(|symbol| Reverse(symbol.count));
            rules.push(RuleCount { rule: rule.name(), severity: severity.name(), count, symbols });
        }
        rules.sort_by_key(|rule| Reverse(rule.count));
        Self(rules)
    }

    pub(in crate::cli) fn text(&self) -> String {
        let width = self.0.first().map_or(0, |rule| rule.count.to_string().len());
        let mut text = String::new();
        for RuleCount { rule, severity, count, symbols } in &self.0 {
            text += &format!("{count:width$}  {severity}[{rule}]\n");
            for SymbolCount { library, symbol, count } in symbols {
                if let Some(name) = symbol.or(*library) {
                    text += &format!("{:width$}  {count:width$}  {name}\n", "");
                }
            }
        }
        printable(&text)
    }
}
