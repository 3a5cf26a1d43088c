//! The wording of a failure inside a dependency.

use super::installation::FullInstall;
use crate::check::{between, pin_label};
use crate::lifecycle::{Kind, Need, PythonFeature, stdlib};
use crate::pins::series;
use crate::resolve::{DependencyFailure, Fault, WayOut};
use crate::wording::counted;

/// How many pins a message names.
const LISTED_PINS: usize = 3;

impl FullInstall {
    /// As in "flask 2.0.3 imports `a.b`, which was removed in werkzeug 3.0 (pinned: 3.0.6)".
    pub(super) fn describe(&self, failure: &DependencyFailure) -> String {
        let DependencyFailure { dependent, provider, need, fault, .. } = failure;
        let subject = format!("`{}`", self.public_name(failure).trim_end_matches(".__init__"));
        let (since, title) = (self.change(failure), stdlib::title(provider));
        let dated = |lost: &str, gained: &str, undated: &str| match &since {
            Some((when, true)) => format!("{lost} {when}"),
            Some((when, false)) => format!("{gained} {when}"),
            None => format!("{undated} in {title}"),
        };
        let absent = || dated("was removed", "was added", "is missing");
        let what = match fault {
            Fault::Missing => {
                let verb = match need {
                    Need::Import(_) => "imports",
                    Need::Method(..) | Need::Super(..) => "calls",
                    _ => "uses",
                };
                format!("{verb} {subject}, which {}", absent())
            }
            Fault::Raises => {
                let state = dated("began to raise", "began to work", "only raises");
                format!("calls {subject}, which {state}")
            }
            Fault::Keyword(name) => {
                format!("calls {subject} with the parameter `{name}`, which {}", absent())
            }
            Fault::TooManyPositional => {
                let count = match need {
                    Need::Call(_, shape) | Need::Method(_, shape) | Need::Super(_, shape) => {
                        shape.positional as usize
                    }
                    _ => 0,
                };
                let state = dated("stopped working", "began to work", "is too many");
                format!(
                    "calls {subject} with {}, which {state}",
                    counted(count, "positional argument")
                )
            }
            Fault::Omitted(name) => {
                let state = dated("became required", "was required until a change", "is required");
                format!("calls {subject} without `{name}`, which {state}")
            }
            Fault::Feature(feature) => {
                let feature = match feature {
                    PythonFeature::GenericBuiltins => {
                        "subscripts a built-in class as in `list[int]`"
                    }
                    PythonFeature::UnionOperator => "joins classes as in `int | None`",
                    PythonFeature::FindModule => "makes its submodules with a `find_module` hook",
                };
                format!("{feature}, which {}", dated("stopped working", "began to work", "fails"))
            }
        };
        let release = |name| self.libraries().choice(name).map(|choice| choice.release());
        let own = release(dependent).unwrap_or_default();
        let picked =
            if self.unpinned.contains(dependent) { ", which an installer takes," } else { "" };
        let label = match release(provider) {
            Some(release) if self.unpinned.contains(provider) => {
                format!("not pinned, so an installer takes {release}")
            }
            _ => self
                .libraries()
                .library(provider)
                .map(|one| pin_label(&one.pin))
                .unwrap_or_default(),
        };
        format!("{dependent} {own}{picked} {what} ({label})")
    }

    /// The name that fails. A member goes by the usual name of its class.
    fn public_name(&self, failure: &DependencyFailure) -> String {
        let public = || {
            let library = self.libraries().library(&failure.provider)?;
            let owner =
                library.history.symbol(self.position(&library)?, &failure.subject.parent()?)?;
            let Kind::Class(class) = &owner.kind else { return None };
            Some(class.public_path.as_ref()?.child(failure.subject.name()).dotted())
        };
        public().unwrap_or_else(|| failure.subject.dotted())
    }

    /// Where the provider changed, and whether it lost something there or gained it.
    fn change(&self, failure: &DependencyFailure) -> Option<(String, bool)> {
        let library = self.libraries().library(&failure.provider)?;
        let (history, is_met_in) = (&library.history, &failure.is_met_in);
        let at = self.position(&library).unwrap_or(history.releases().len() - 1);
        if let Some(last) = is_met_in.get(..at)?.iter().rposition(|is_met| *is_met) {
            return Some((between(history, last, last + 1), true));
        }
        let first = is_met_in.iter().position(|is_met| *is_met)?;
        Some((between(history, first.checked_sub(1)?, first), false))
    }
}

/// As in "; use werkzeug<3, or flask 2.2.5 or later".
pub(super) fn advice(ways_out: &[WayOut]) -> String {
    let named = |WayOut { library, release, bound }: &WayOut| {
        if library == stdlib::DISTRIBUTION {
            let [major, minor] = series(release);
            format!("Python {major}.{minor}")
        } else if bound.starts_with('>') {
            format!("{library} {release} or later")
        } else {
            format!("{library}{bound}")
        }
    };
    match Vec::from_iter(ways_out.iter().map(named)).join(", or ") {
        ways if ways.is_empty() => ways,
        ways => format!("; use {ways}"),
    }
}

/// Why a failure is no error, where the pins in `unread` may keep it from happening.
pub(super) fn doubt(unread: &[&str]) -> String {
    let mut names = unread[..unread.len().min(LISTED_PINS)].join(", ");
    if unread.len() > LISTED_PINS {
        names += " and others";
    }
    format!(
        "; that is an error unless the requirements of {names} lead to other releases, \
         so run `versicode db sync` to read them"
    )
}
