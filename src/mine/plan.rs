//! Chooses which of a library's published releases to bundle.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use pep440_rs::Version;
use pep508_rs::PackageName;

use super::installer::{Installer, Platform, WheelTarget};
use super::python;
use super::recipes::{PlannedRelease, Recipe, Recipes};
use crate::pins::series;

/// The Pythons to try, oldest first. A release's wheel for its oldest Python has the most, since
/// newer wheels may drop modules.
const PYTHONS: [&str; 9] = ["3.7", "3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15"];
/// The last resort for an old release. The probe doesn't run under it.
const OLD_PYTHON: &str = "3.6";
/// A long series also keeps each release whose patch number is a multiple of this.
const PATCH_STEP: u64 = 10;

/// Adds to libraries.toml the published releases that it lacks: the first and the last of each
/// series, and some in between.
pub(crate) fn plan_new_releases(recipes: &mut Recipes, name: &PackageName) -> Result<()> {
    if python::is_python(name) {
        return python::plan_interpreters(recipes, name);
    }
    let recipe = recipes.get(name)?.clone();
    let uv = Installer::uv()?;
    let from = recipe.from.as_ref().or(recipe.releases.first().map(|first| &first.version));
    let published = published(name, &recipe)?.into_iter();
    let published: Vec<_> = published.filter(|one| from.is_none_or(|from| one >= from)).collect();
    let mut releases: BTreeMap<_, _> =
        recipe.releases.iter().map(|one| (one.version.clone(), one.clone())).collect();
    for whole_series in published.chunk_by(|a, b| series(a) == series(b)) {
        // This gives false for a release without a wheel.
        let mut add = |version: &Version| {
            if !releases.contains_key(version) {
                let before = releases.range(..version).next_back();
                let python = before.map_or(OLD_PYTHON, |(_, release)| &release.python);
                let found = find_wheel(&uv, name, version, &recipe, python);
                releases.extend(found.map(|release| (version.clone(), release)));
            }
            releases.contains_key(version)
        };
        if whole_series.iter().any(&mut add) {
            for version in whole_series.iter().filter(|version| is_waypoint(version)) {
                add(version);
            }
            whole_series.iter().rev().any(add);
        }
    }
    recipes.set_releases(name, select(releases.into_values().collect(), &recipe))
}

fn is_waypoint(version: &Version) -> bool {
    matches!(version.release(), [_, _, patch] if *patch > 0 && patch % PATCH_STEP == 0)
        && !version.is_post()
}

fn platforms(recipe: &Recipe) -> impl Iterator<Item = Option<Platform>> {
    let default = recipe.platforms.is_empty().then_some(None);
    recipe.platforms.iter().copied().map(Some).chain(default)
}

fn published(name: &PackageName, recipe: &Recipe) -> Result<BTreeSet<Version>> {
    let pip = Installer::pip()?;
    let (mut versions, mut failure) = (BTreeSet::new(), None);
    for platform in platforms(recipe) {
        // pip lists only what one Python can install, and no wheel spans more than a few.
        for python in PYTHONS.into_iter().step_by(2).chain([OLD_PYTHON]) {
            let target = WheelTarget { python, platform: platform.unwrap_or_default() };
            match pip.versions(name, target, false) {
                Ok(found) => versions.extend(found),
                Err(error) => failure = Some(error),
            }
        }
    }
    match failure {
        Some(error) if versions.is_empty() => Err(error),
        _ => Ok(versions),
    }
}

fn find_wheel(
    uv: &Installer,
    name: &PackageName,
    version: &Version,
    recipe: &Recipe,
    oldest_python: &str,
) -> Option<PlannedRelease> {
    // A later release seldom supports an older Python, so those are tried last.
    let start = PYTHONS.iter().position(|python| *python == oldest_python).unwrap_or(0);
    let pythons = PYTHONS[start..].iter().chain(&PYTHONS[..start]).copied().chain([OLD_PYTHON]);
    platforms(recipe).find_map(|platform| {
        pythons.clone().find_map(|python| {
            let target = WheelTarget { python, platform: platform.unwrap_or_default() };
            let date = uv.upload_date(name, version, target).ok()?;
            Some(PlannedRelease {
                version: version.clone(),
                python: python.into(),
                platform,
                date,
                read_only: python == OLD_PYTHON,
                sdist: false,
            })
        })
    })
}

/// Keeps the first and the last release of each series, and its waypoints. While there are more than the recipe
/// allows, it greedily drops the one that matters least.
fn select(mut releases: Vec<PlannedRelease>, recipe: &Recipe) -> Vec<PlannedRelease> {
    let limit = recipe.max_releases.unwrap_or(usize::MAX);
    loop {
        let costs = releases.windows(3).enumerate().filter_map(|(before, three)| {
            let [previous, this, next] = [0, 1, 2].map(|at| series(&three[at].version));
            let is_superseded = previous == next && !is_waypoint(&three[1].version);
            let is_kept = previous[0] != next[0] || recipe.keep.contains(&three[1].version);
            // Projects mostly pin the last release of a series, so a first one goes sooner.
            let cost = (!is_superseded, is_kept, this != next, day(&three[2]) - day(&three[0]));
            (is_superseded && !is_kept || releases.len() > limit).then_some((cost, before + 1))
        });
        match costs.min() {
            Some((_, cheapest)) => releases.remove(cheapest),
            None => return releases,
        };
    }
}

/// The release's date as a rough count of days, which is enough for comparing gaps.
fn day(release: &PlannedRelease) -> i64 {
    let parts = release.date.split('-').map(|part| part.parse().unwrap_or(0));
    parts.zip([372, 31, 1]).map(|(part, days): (i64, i64)| part * days).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(releases: &str, max_releases: Option<usize>, keep: &[&str]) -> String {
        let release = |(month, version): (usize, &str)| PlannedRelease {
            version: version.parse().unwrap(),
            python: "3.9".into(),
            platform: None,
            read_only: false,
            sdist: false,
            date: format!("2020-{:02}-01", month + 1),
        };
        let keep = keep.iter().map(|version| version.parse().unwrap()).collect();
        let recipe = Recipe { max_releases, keep, ..Recipe::default() };
        let chosen = select(releases.split(' ').enumerate().map(release).collect(), &recipe);
        chosen.iter().map(|release| release.version.to_string()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_new_patch_replaces_the_last_of_its_series() {
        assert_eq!(selected("1.0.0 1.0.3 1.0.4 1.1.0", None, &[]), "1.0.0 1.0.4 1.1.0");
        assert_eq!(selected("1.0.0 1.0.9 1.0.10 1.0.14", None, &[]), "1.0.0 1.0.10 1.0.14");
    }

    #[test]
    fn thinning_keeps_the_ends_and_both_sides_of_a_big_change() {
        let all = "1.0 1.1.0 1.1.5 1.2 1.3 2.0.0 2.0.1 2.1 2.2";
        assert_eq!(selected(all, Some(8), &[]), "1.0 1.1.5 1.2 1.3 2.0.0 2.0.1 2.1 2.2");
        assert_eq!(selected(all, Some(5), &["1.2"]), "1.0 1.2 1.3 2.0.0 2.2");
    }
}
