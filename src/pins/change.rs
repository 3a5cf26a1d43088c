//! Moves a pin to other releases, and keeps the layout of its line.

use std::sync::LazyLock;

use pep440_rs::VersionSpecifiers;
use regex::Regex;
use text_size::TextRange;

use super::folder::is_conda_lock;
use super::formats::{conda_lock, conda_spec};
use super::{Pin, Requirement, exact_version, intersection};
use crate::source::{Edit, Place, range_within};

/// The version in `name = "1.2"` or `{ version = "1.2" }`.
static TOML_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let start = r#"^["']?[\w.-]+["']?\s*=\s*|\bversion\s*=\s*"#;
    Regex::new(&format!(r#"(?:{start})["'](?<versions>[^"']*)["']"#)).expect("the pattern is valid")
});

/// What follows a name in the forms of pip, of conda and of `pip list`.
const VERSIONS: &str = r"(?:[ \t]*\[[^\]]*\])?(?:[ \t]*\(?(?<versions>(?:[ \t]*,?[ \t]*(?:===?|[<>!~]=?|=)[ \t]*[\w.*+!]+)+|\d[\w.*+!]*))?";

/// A clause with one version, and perhaps conda's build.
static SINGLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:==?[ \t]*)?(?<version>\d[\w.*+!]*(?:=\w+)?)$").expect("the pattern is valid")
});

pub(crate) enum PinChange {
    /// An edit of a line, and the requirement that the line has afterwards.
    Edit(Place, Edit, Requirement),
    /// The file cannot be edited. The text says what the user must do instead.
    ByHand(String),
}

impl Pin {
    /// Whether a lock file decides the pin.
    pub(crate) fn is_in_lock(&self) -> bool {
        self.place.as_ref().is_some_and(is_lock)
    }

    /// What the user asks for, and where, leaving lock files aside. `None` if that is unclear.
    pub(crate) fn declared(&self) -> Option<(Option<&Place>, &VersionSpecifiers)> {
        if self.doubt.is_some() {
            return None;
        }
        if !self.is_in_lock() {
            return Some((self.place.as_ref(), &self.specifier));
        }
        // A line that the lock contradicts is for an extra or a group that is off.
        let mut lines = self.lines.iter().filter(|(place, _)| !is_lock(place));
        let (place, allowed) =
            lines.find(|(_, one)| intersection(one, &self.specifier).is_some())?;
        Some((Some(place), allowed))
    }

    /// Adds a pin of another library beside this one. `None` if this one has no line.
    pub(crate) fn addition(&self, wanted: &Requirement) -> Option<PinChange> {
        let place = self.place.as_ref()?;
        if let Some(command) =
            lock_command(place, wanted).or_else(|| compile_command(place, wanted))
        {
            return Some(by_command(place, &command));
        }
        Some(match insertion(place, wanted) {
            Some(edit) => PinChange::Edit(place.clone(), edit, wanted.clone()),
            None => PinChange::ByHand(format!("add {wanted} beside {place} yourself")),
        })
    }

    /// Changes the line that decides the pin, and any other that would contradict it then.
    pub(crate) fn changes(&self, wanted: &Requirement) -> Vec<PinChange> {
        let Some(deciding) = &self.place else { return Vec::new() };
        let excludes =
            |allowed: &VersionSpecifiers| intersection(allowed, &wanted.specifier).is_none();
        // conda-lock cannot be asked for a release, so its sources have to name it.
        let needs_sources = relock_command(deciding).is_some();
        let others = self.lines.iter().filter(|(place, allowed)| {
            place.key() != deciding.key() && (needs_sources || excludes(allowed))
        });
        let mut places: Vec<_> =
            [deciding].into_iter().chain(others.map(|(place, _)| place)).collect();
        if self.specifier == wanted.specifier {
            return Vec::new();
        }
        // The tool that writes a lock file also edits the manifest.
        if let Some(command) = lock_command(deciding, wanted) {
            return vec![by_command(deciding, &command)];
        }
        places.dedup_by_key(|place| place.key());
        let change = |place: &Place| {
            if let Some(command) = relock_command(place) {
                return Some(PinChange::ByHand(format!(
                    "{place} is written by a tool, so it is not edited; \
                     see that its sources ask for {wanted}, and run `{command}`"
                )));
            }
            let command = lock_command(place, wanted).or_else(|| compile_command(place, wanted));
            if let Some(command) = command {
                return Some(by_command(place, &command));
            }
            let own = self.lines.iter().find(|(line, _)| line.key() == place.key());
            let range = own.map(|(_, allowed)| allowed).filter(|one| exact_version(one).is_none());
            let keeps_range = place.key() != deciding.key() || is_for_installers(place);
            let widened = if range.is_some() && keeps_range { series_from(wanted) } else { None };
            let wanted = widened.unwrap_or_else(|| wanted.clone());
            if range == Some(&wanted.specifier) {
                return None;
            }
            Some(match edit(place, &wanted) {
                Some(edit) => PinChange::Edit(place.clone(), edit, wanted),
                None => PinChange::ByHand(format!(
                    "{place} cannot be edited; change it to {wanted} yourself"
                )),
            })
        };
        places.into_iter().filter_map(change).collect()
    }
}

fn is_lock(place: &Place) -> bool {
    let name = file_name(place);
    name.ends_with(".lock") || name.starts_with("pylock.") || relock_command(place).is_some()
}

/// Puts a requirement before the one at `place`: on a line of a requirements file, or as an item of
/// an array in TOML.
fn insertion(place: &Place, wanted: &Requirement) -> Option<Edit> {
    let (name, text) = (file_name(place), place.document.text());
    let before = text[..place.range.start().into()].trim_end_matches(['"', '\'']);
    let indent = before.rsplit('\n').next().unwrap_or_default();
    let at = text_size::TextSize::of(before);
    if name.ends_with(".txt") || name.ends_with(".in") {
        return indent.is_empty().then(|| Edit::insert(at, format!("{wanted}\n")));
    }
    let is_item = text[before.len()..].starts_with(['"', '\'']) && !place.text().contains(" = ");
    if name != "pyproject.toml" || !is_item {
        return None;
    }
    let gap = if indent.trim().is_empty() { format!("\n{indent}") } else { " ".to_owned() };
    Some(Edit::insert(at, format!("\"{wanted}\",{gap}")))
}

/// Whether the line is among a package's own requirements. An exact pin there would bind everyone
/// who installs the package.
fn is_for_installers(place: &Place) -> bool {
    matches!(file_name(place), "setup.py" | "setup.cfg")
}

/// Widens an exact release to a range that also has the later releases of its minor series.
fn series_from(wanted: &Requirement) -> Option<Requirement> {
    let version = exact_version(&wanted.specifier)?;
    let [major, minor] = [0, 1].map(|at| version.release().get(at).copied().unwrap_or(0));
    let specifier: VersionSpecifiers =
        format!(">={version},<{major}.{}", minor.checked_add(1)?).parse().ok()?;
    specifier.contains(version).then(|| Requirement { specifier, ..wanted.clone() })
}

fn by_command(place: &Place, command: &str) -> PinChange {
    PinChange::ByHand(format!("{place} is written by a tool, so it is not edited; run `{command}`"))
}

fn file_name(place: &Place) -> &str {
    place.path().file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn lock_command(place: &Place, wanted: &Requirement) -> Option<String> {
    let tool = match file_name(place) {
        "uv.lock" => "uv add",
        "poetry.lock" => "poetry add",
        "pdm.lock" => "pdm add",
        "Pipfile.lock" => "pipenv install",
        "pixi.lock" => match conda_spec::name_in_url(&place.document.text()[place.range]) {
            Some(name) => {
                let wanted = Requirement { name: name.to_owned(), ..wanted.clone() };
                return Some(format!("pixi add \"{wanted}\""));
            }
            None => "pixi add --pypi",
        },
        name if name.starts_with("pylock.") => {
            return Some(format!("pip lock \"{wanted}\" OTHER_REQUIREMENTS"));
        }
        name => &format!("uv add --script {}.py", name.strip_suffix(".py.lock")?),
    };
    Some(format!("{tool} \"{wanted}\""))
}

fn relock_command(place: &Place) -> Option<String> {
    let name = file_name(place);
    if let Some(platform) = conda_lock::rendered_platform(name) {
        return Some(format!("conda-lock lock --kind explicit --platform {platform}"));
    }
    is_conda_lock(name).then(|| format!("conda-lock lock --lockfile {name}"))
}

/// Whether an exact version may stand without `==`. Pipenv and pixi do not allow that.
fn allows_bare_version(place: &Place) -> bool {
    let before = &place.document.text()[..place.range.start().into()];
    let heading = before.lines().map(str::trim_start).rfind(|line| line.starts_with('['));
    !matches!(file_name(place), "Pipfile" | "pixi.toml")
        && !heading.is_some_and(|heading| heading.contains("tool.pixi"))
}

/// The command that updates a requirements file that was compiled, or whose line has hashes.
fn compile_command(place: &Place, wanted: &Requirement) -> Option<String> {
    let text = place.document.text();
    let header: Vec<_> = text.lines().take_while(|line| line.starts_with('#')).collect();
    let is_in_header = |words: &str| header.iter().any(|line| line.contains(words));
    let rest = &text[place.range.start().into()..];
    let continued = rest.lines().take_while(|line| line.trim_end().ends_with('\\')).count();
    let is_hashed = rest.lines().take(continued + 1).any(|line| line.contains("--hash"));
    let hashes = if is_hashed { " --generate-hashes" } else { "" };
    let name = file_name(place);
    let source = name.replace(".txt", ".in");
    match (is_in_header("uv export"), is_in_header("uv pip compile")) {
        (true, _) => Some(format!("uv add \"{wanted}\" && uv export --output-file {name}")),
        (_, true) => Some(format!(
            "uv pip compile{hashes} --upgrade-package \"{wanted}\" --output-file {name} {source}"
        )),
        _ => (is_hashed || is_in_header("pip-compile")).then(|| {
            format!(
                "pip-compile{hashes} --upgrade-package \"{wanted}\" --output-file {name} {source}"
            )
        }),
    }
}

fn edit(place: &Place, wanted: &Requirement) -> Option<Edit> {
    let whole = place.document.text();
    let line = &whole[place.range];
    let exact = exact_version(&wanted.specifier).map(ToString::to_string);
    let specifier = wanted.specifier.to_string().replace(' ', "");
    let replace = |old: &str, new: String| Some(Edit::new(range_within(whole, old), new));

    let is_toml = file_name(place).ends_with(".toml") || file_name(place) == "Pipfile";
    if is_toml
        && !line.contains(';')
        && let Some(found) = TOML_VALUE.captures(line)
    {
        let old = found.name("versions")?.as_str();
        let is_bare = allows_bare_version(place) && !old.starts_with('=');
        let new = match exact {
            Some(version) if is_bare => version,
            _ if specifier.is_empty() => "*".to_owned(),
            _ => specifier,
        };
        return replace(old, new);
    }
    // Conda has other names for some libraries, but a line has only one library.
    let own_name = wanted.name.replace('-', "[-_.]+");
    let names = [format!(r#"(?im)(?:^|["' \t:]){own_name}\b"#), r"^[\w.:-]+".to_owned()];
    let found = names
        .iter()
        .find_map(|name| Regex::new(&format!("{name}{VERSIONS}")).ok()?.captures(line))?;
    let end = found.get(0)?.end();
    let is_shell_word = place.document.is_notebook() && !line.starts_with(['"', '\'']);
    if line.contains("://")
        || line.contains(".whl")
        || is_shell_word && specifier.contains(['<', '>'])
    {
        return None;
    }
    let Some(old) = found.name("versions").map(|old| old.as_str().trim_start()) else {
        let end = place.range.start() + text_size::TextSize::new(end as u32);
        return Some(Edit::new(TextRange::empty(end), specifier));
    };
    match SINGLE.captures(old).and_then(|single| single.name("version")).zip(exact) {
        Some((version, exact)) => replace(version.as_str(), exact),
        None => replace(old, specifier),
    }
}
