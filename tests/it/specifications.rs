//! Pin files and paths, against what their specifications, tools and platforms say.

use serde_json::Value;

use crate::project::Project;

const WHEEL: &str = "https://example.org/b-2-py3-none-any.whl";
const ARCHIVE: &str = "https://example.org/main.tar.gz";

/// The pins of the first file, with `?` where they decide nothing, and then the lines with problems.
fn pins(files: &[(&str, &str)]) -> String {
    let found = Project::new(files).json(&format!("pins {}", files[0].0));
    let pin = |pin: &Value| {
        let doubt = if pin["data"] == "undecided" { "?" } else { "" };
        format!("{}{}{doubt}", pin["name"], pin["specifier"])
    };
    let problem = |problem: &Value| format!("!{}:{}", problem["file"], problem["line"]);
    let list = |key: &str| found[key].as_array().unwrap().iter();
    Vec::from_iter(list("pins").map(pin).chain(list("problems").map(problem)))
        .join(" ")
        .replace('"', "")
}

fn assert_python(files: &[(&str, &str)], wanted: &str) {
    let (_, output) = Project::new(files).run("pins");
    assert!(output.contains(&format!("Python: {wanted} ")), "{output}");
}

#[test]
fn pips_locations_are_told_from_names() {
    let lines =
        "x-1.0.tar\nx-1.0.TAR.GZ\nx-1.0.tbz\nfile:.#egg=a\n-e \"b @ git+https://example.org/b\"";
    assert_eq!(pins(&[("requirements.txt", lines)]), "a? b?");
}

#[test]
fn a_locked_source_archive_is_not_the_release() {
    for (file, table, source) in [
        ("uv.lock", "package", "source = { url = 'URL' }"),
        ("uv.lock", "package", "source = { path = 'URL' }"),
        ("poetry.lock", "package", "source = { type = 'url', url = 'URL' }"),
        ("pdm.lock", "package", "url = 'URL'"),
        ("pylock.toml", "packages", "archive = { url = 'URL' }"),
    ] {
        let package = |name, url| {
            format!("[[{table}]]\nname = '{name}'\nversion = '2'\n{}\n", source.replace("URL", url))
        };
        let lock = package("a", ARCHIVE) + &package("b", WHEEL);
        assert_eq!(pins(&[(file, &lock)]), "a? b==2", "{file}: {source}");
    }
    let other_index =
        "[[package]]\nname = 'a'\nversion = '2'\nsource = { type = 'legacy', url = 'x' }";
    assert_eq!(pins(&[("poetry.lock", other_index)]), "a==2");
}

#[test]
fn a_pylock_may_leave_the_version_to_a_wheel() {
    for source in
        [format!("archive = {{ url = '{WHEEL}' }}"), format!("wheels = [{{ path = '{WHEEL}' }}]")]
    {
        let lock = format!("lock-version = '1.1'\n[[packages]]\nname = 'b'\n{source}");
        assert_eq!(pins(&[("pylock.toml", &lock)]), "b==2");
    }
}

#[test]
fn a_pylock_of_another_major_format_is_refused() {
    let lock = "lock-version = '2.0'\n[[packages]]\nname = 'b'\nversion = '2'";
    assert_eq!(pins(&[("pylock.toml", lock)]), "!pylock.toml:1");
}

#[test]
fn an_override_for_one_packages_dependencies_is_no_mistake() {
    let manifest = "[project]\ndependencies = ['a==1']\n[tool.uv]\n\
        override-dependencies = [{ package = { name = 'b' }, dependencies = ['a==2'] }]";
    assert_eq!(pins(&[("pyproject.toml", manifest)]), "a==1");
}

#[test]
fn script_blocks_follow_their_specification() {
    const BLOCK: &str = "# /// script\n# dependencies = ['a<3']\n# ///\n";
    let script = |text: &str| pins(&[("s.py", text), ("requirements.txt", "b==1")]);
    assert_eq!(script("# /// script\n# dependencies = ['a']\n"), "b==1 !s.py:1");
    assert_eq!(script(&format!("# /// scripts\n# ///\n\n{BLOCK}")), "a<3");
    assert_eq!(script(&format!("{BLOCK}\n{BLOCK}")), "a<3 !s.py:5");
}

#[test]
fn a_script_uses_its_own_lock() {
    let files = [
        ("s.py", "# /// script\n# dependencies = ['numpy<3']\n# ///\nimport numpy\nnumpy.float_\n"),
        ("s.py.lock", "[[package]]\nname = 'numpy'\nversion = '1.26.4'"),
    ];
    assert_eq!(pins(&files), "numpy==1.26.4");
    let project = Project::new(&files);
    assert_eq!(project.run("check").0, 0);
    let (_, output) = project.run("migrate --to numpy==2.0.2 --diff");
    assert!(output.contains("uv add --script s.py \"numpy==2.0.2\""), "{output}");
    project.write("s.py.lock", files[1].1.replace("1.26.4", "2.0.2"));
    assert_eq!(project.findings("check"), ["s.py:5 removed"]);
}

#[test]
fn a_runtime_file_or_a_pipfile_lock_names_the_python() {
    let requirements = ("requirements.txt", "a");
    assert_python(&[requirements, ("runtime.txt", "python-3.8.18\r\n")], "3.8");
    assert_python(&[requirements, ("runtime.txt", "r-4.1-2021-10-01")], "3.12");
    assert_python(
        &[requirements, ("runtime.txt", "python-3.8"), (".python-version", "3.10")],
        "3.10",
    );
    let lock = r#"{"_meta": {"requires": {"python_full_version": "3.9.18"}}, "default": {}}"#;
    assert_python(&[("Pipfile.lock", lock)], "3.9");
}

#[cfg(unix)]
#[test]
fn a_path_through_a_link_to_the_working_folder_is_shown_from_that_folder() {
    let project = Project::new(&[
        ("requirements.txt", "numpy==1.26.4"),
        ("src/a.py", "import numpy\nnumpy.float"),
    ]);
    let elsewhere = tempfile::tempdir().unwrap();
    let link = elsewhere.path().join("link");
    std::os::unix::fs::symlink(project.path(""), &link).unwrap();
    let link = link.display();
    for paths in [format!("{link}"), format!("{link}/src/a.py src/a.py")] {
        assert_eq!(project.findings(&format!("check {paths}")), ["src/a.py:2 removed"]);
    }
}
