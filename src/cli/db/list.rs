//! `versicode db list`.

use clap::Args;
use pep440_rs::Version;
use pep508_rs::PackageName;
use serde::Serialize;

use crate::cli::CommandStatus;
use crate::cli::output::{Format, note, print, print_sorted_json, table};
use crate::cli::project::{library_hint, show_notes};
use crate::lifecycle::{Inspection, Release, cache_folder};
use crate::pins::normalize_name;
use crate::workspace::{Known, Options, Origin, Workspace};

/// A library with more releases than this gets several in each row.
const MAX_SINGLE_ROWS: usize = 40;
const RELEASES_PER_ROW: usize = 8;

#[derive(Args)]
pub(super) struct Arguments {
    /// Show each release of these libraries [default: a line for every library]
    libraries: Vec<PackageName>,
    /// How to print the list
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<CommandStatus> {
    let workspace = Workspace::new(Options::default());
    let named: Vec<_> = arguments
        .libraries
        .iter()
        .flat_map(|name| distributions(&workspace, name.as_ref()))
        .collect();
    let names = if named.is_empty() { workspace.known_names() } else { named.clone() };
    let known: Vec<_> = names.iter().map(|name| (name, workspace.known(name))).collect();
    show_notes(&workspace);
    let mut libraries: Vec<_> =
        known.iter().map(|(name, known)| (*name, releases(known))).collect();
    if let Some((name, _)) =
        libraries.iter().find(|(name, all)| all.is_empty() && named.contains(name))
    {
        let hint = library_hint(&workspace, name);
        anyhow::bail!("no release of {name} is known{hint}; pin it and run `versicode db sync`");
    }
    libraries.retain(|(_, releases)| !releases.is_empty());

    if arguments.output_format == Format::Json {
        print_sorted_json(
            &libraries.iter().map(|(name, all)| json(name, all)).collect::<Vec<_>>(),
        )?;
    } else if named.is_empty() {
        let mut rows = vec![["Library", "Releases", "Oldest", "Newest", "From"].map(String::from)];
        rows.extend(libraries.iter().map(|(name, all)| summary(name, all)));
        print(&table(&rows))?;
        note(format_args!("Synced releases are kept in {}", cache_folder().display()));
    } else {
        let mut rows = vec![["Library", "Release", "From", "Evidence"].map(String::from)];
        for (name, all) in &libraries {
            rows.extend(release_rows(name, all));
        }
        print(&table(&rows))?;
    }
    Ok(CommandStatus::Clean)
}

/// The library of this name, unless it is only the import name of others.
fn distributions(workspace: &Workspace, name: &str) -> Vec<String> {
    if workspace.known(name).history.is_some() {
        return vec![name.to_owned()];
    }
    let mut providers = workspace.known_names();
    providers.retain(|provider| {
        let known = workspace.known(provider);
        let mut given = releases(&known).into_iter().flat_map(|(_, release)| &release.import_names);
        given.any(|import_name| normalize_name(import_name) == name)
    });
    if providers.is_empty() { vec![name.to_owned()] } else { providers }
}

/// The releases, oldest first. Where several origins have one, the first origin is kept.
fn releases(known: &Known) -> Vec<(Origin, &Release)> {
    let each =
        known.files.iter().flat_map(|(from, file)| file.releases().iter().map(|r| (*from, r)));
    let mut all: Vec<_> = each.collect();
    all.sort_by_key(|(_, release)| &release.version);
    all.dedup_by_key(|(_, release)| &release.version);
    all
}

fn release_rows(name: &str, all: &[(Origin, &Release)]) -> Vec<[String; 4]> {
    let per_row = if all.len() > MAX_SINGLE_ROWS { RELEASES_PER_ROW } else { 1 };
    let kind = |(from, release): &(Origin, &Release)| (origin(*from), evidence(release));
    let row = |some: &[(Origin, &Release)]| {
        let versions = Vec::from_iter(some.iter().map(|(_, release)| release.version.to_string()));
        let (from, evidence) = kind(&some[0]);
        [name, &versions.join(", "), from, evidence].map(String::from)
    };
    all.chunk_by(|a, b| kind(a) == kind(b))
        .flat_map(|alike| alike.chunks(per_row))
        .map(row)
        .collect()
}

fn summary(name: &str, all: &[(Origin, &Release)]) -> [String; 5] {
    let counts = [Origin::Bundled, Origin::Shared, Origin::Synced].into_iter().filter_map(
        |wanted| match all.iter().filter(|(from, _)| *from == wanted).count() {
            0 => None,
            count if count == all.len() => Some(origin(wanted).to_owned()),
            count => Some(format!("{count} {}", origin(wanted))),
        },
    );
    let version = |at: usize| all[at].1.version.to_string();
    let from = counts.collect::<Vec<_>>().join(", ");
    [name.to_owned(), all.len().to_string(), version(0), version(all.len() - 1), from]
}

#[derive(Serialize)]
struct ListedLibrary<'a> {
    name: &'a str,
    releases: Vec<ListedRelease<'a>>,
}

#[derive(Serialize)]
struct ListedRelease<'a> {
    version: &'a Version,
    source: &'static str,
    evidence: &'static str,
    import_names: &'a [String],
}

fn json<'a>(name: &'a str, all: &[(Origin, &'a Release)]) -> ListedLibrary<'a> {
    let releases = all.iter().map(|&(from, release)| ListedRelease {
        version: &release.version,
        source: origin(from),
        evidence: evidence(release),
        import_names: &release.import_names,
    });
    ListedLibrary { name, releases: releases.collect() }
}

fn origin(origin: Origin) -> &'static str {
    match origin {
        Origin::Bundled => "bundled",
        Origin::Shared => "shared",
        Origin::Synced => "synced",
    }
}

fn evidence(release: &Release) -> &'static str {
    match release.evidence {
        Inspection::Read => "read",
        Inspection::Probed => "probed",
    }
}
