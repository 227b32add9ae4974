//! Builds a Maven project, and reads its modules from its effective POM.

use camino::{Utf8Path, Utf8PathBuf};
use roxmltree::{Document, Node};
use tiltyard_files::{self as files, At, text};
use tiltyard_jdk::{Jdk, maven};

use super::module::Module;
use crate::Error;

const MOST_MIB: u64 = 256;
/// Named in full, since the project's own POM may not have them.
const LIST_DEPENDENCIES: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:list";
const EFFECTIVE_POM: &str = "org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom";
const COMPILER: &str = "maven-compiler-plugin";
const SUREFIRE: &str = "maven-surefire-plugin";
/// Checks of style and licences change no class, and generated tests seldom pass them.
const SKIPPED: [&str; 7] = [
    "rat",
    "enforcer",
    "checkstyle",
    "spotless.check",
    "license",
    "jacoco",
    "animal.sniffer",
];
/// Failsafe's tests, which `mvn test` does not run.
const INTEGRATION_TESTS: [&str; 2] = ["**/*[a-z0-9]IT.java", "**/*ITCase.java"];

/// What Maven is called for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Build,
    /// Only the effective POMs and the dependencies, which need none of the project's own plugins.
    Describe,
}

pub(super) fn is_module(dir: &Utf8Path) -> bool {
    dir.join("pom.xml").is_file()
}

/// The outermost project that has `dir` among its modules, or theirs. Only a build from there finds
/// the siblings that are not installed.
pub(super) fn root(dir: &Utf8Path) -> &Utf8Path {
    let mut root = dir;
    for above in dir.ancestors().skip(1) {
        let pom = text::read(&above.join("pom.xml"), MOST_MIB).unwrap_or_default();
        let Ok(pom) = Document::parse(&pom) else {
            continue;
        };
        let mut listed = children(pom.root_element(), &["modules"]).filter_map(|it| it.text());
        if listed.any(|name| {
            above
                .join(name.trim().trim_end_matches("pom.xml"))
                .canonicalize_utf8()
                .is_ok_and(|it| it == root)
        }) {
            root = above;
        }
    }
    root
}

/// Builds the modules in or below `dir`, and those that they need. Maven answers in the folder `work`.
pub(super) fn build(
    root: &Utf8Path,
    dir: &Utf8Path,
    jdk: &Jdk,
    work: &Utf8Path,
    goal: Goal,
) -> Result<Vec<Module>, Error> {
    let effective = work.join("effective.xml");
    let mut options = vec![
        LIST_DEPENDENCIES.to_owned(),
        format!("-DoutputFile={work}/${{project.groupId}}.${{project.artifactId}}"),
        "-DoutputAbsoluteArtifactFilename".into(),
        "-DoutputEncoding=UTF-8".into(),
        EFFECTIVE_POM.into(),
        format!("-Doutput={effective}"),
    ];
    options.extend(SKIPPED.map(|plugin| format!("-D{plugin}.skip")));
    // `--projects` would leave out the modules of a folder that has some.
    let has_modules = text::read(&dir.join("pom.xml"), MOST_MIB)?.contains("<module>");
    if let Some(within) = dir
        .strip_prefix(root)
        .ok()
        .filter(|_| dir != root && !has_modules)
    {
        options.extend([format!("--projects={within}"), "--also-make".into()]);
    }
    let run = |phase| {
        let goals = Vec::from_iter(
            Some(phase)
                .filter(|_| goal == Goal::Build)
                .into_iter()
                .chain(options.iter().map(String::as_str)),
        );
        maven::run(root, jdk, &goals, &format!("build {dir}"))
    };
    let built = match run("process-test-resources") {
        // A module needs the tests of a sibling, which only Maven can give it.
        Err(tiltyard_jdk::Error::Maven { output, .. }) if output.contains(":tests:") => {
            run("test-compile")
        }
        // It was given an installed copy of them, which may be old.
        Ok(()) if lists_tests_of_sibling(work) => run("test-compile"),
        other => other,
    };
    if let Err(error @ tiltyard_jdk::Error::Maven { .. }) = built {
        return Err(Error::Missing(error.to_string()));
    }
    built?;

    let text = text::read(&effective, MOST_MIB)?;
    let text = &String::from_iter(text.split_inclusive('\n').filter(|line| !has_bad_tag(line)));
    let poms = Document::parse(text)
        .map_err(std::io::Error::other)
        .at(&effective)?;
    let top = poms.root_element();
    let projects = [top].into_iter().chain(top.children());
    projects
        .filter(|it| it.has_tag_name("project"))
        .map(|pom| module(pom, root, work))
        .collect()
}

/// `work` has a list of dependencies for each module, named by the module's group and artifact.
fn lists_tests_of_sibling(work: &Utf8Path) -> bool {
    let is_of_sibling = |line: &str| match Vec::from_iter(line.trim().split(':'))[..] {
        [group, name, _, "tests", ..] => work.join(format!("{group}.{name}")).is_file(),
        _ => false,
    };
    let mut lists = files::entries(work).filter_map(|list| text::read(&list, MOST_MIB).ok());
    lists.any(|list| list.lines().any(is_of_sibling))
}

/// The plugin may write a second XML declaration, and it makes a tag of any property's name.
fn has_bad_tag(line: &str) -> bool {
    let tag = line
        .trim_start()
        .strip_prefix('<')
        .and_then(|it| it.split(['>', ' ', '\n']).next());
    tag.is_some_and(|tag| {
        tag.contains(|sign: char| !sign.is_alphanumeric() && !"/!._-".contains(sign))
    })
}

fn module(pom: Node<'_, '_>, root: &Utf8Path, work: &Utf8Path) -> Result<Module, Error> {
    let path = |name| Utf8PathBuf::from(value(pom, &["build", name]).unwrap_or_default());
    let name = value(pom, &["artifactId"]).unwrap_or_default();
    let group = value(pom, &["groupId"]).unwrap_or_default();
    let list = text::read(&work.join(format!("{group}.{name}")), MOST_MIB)?;
    let in_scope = |scopes: &'static [&str]| {
        let all = list.lines().filter_map(dependency);
        all.filter(|(scope, _)| scopes.contains(scope))
            .map(|(_, file)| file.into())
    };
    // The effective POM does not name its own folder, and this is the path that is changed least.
    let scripts = path("scriptSourceDirectory");
    let dir = scripts
        .ancestors()
        .find(|dir| is_module(dir))
        .unwrap_or(root);
    let has_parameters =
        compiler_setting(pom, "parameters", "maven.compiler.parameters") == Some("true");
    Ok(Module {
        name: name.into(),
        dir: dir.into(),
        build_dir: path("directory"),
        sources: vec![path("sourceDirectory")],
        resources: resources(pom).map(|it| dir.join(it)).collect(),
        outputs: vec![path("outputDirectory")],
        dependencies: in_scope(&["compile", "provided", "system"])
            .chain(in_scope(&["runtime"]))
            .collect(),
        tests: vec![path("testSourceDirectory")],
        test_resources: Some(path("testOutputDirectory")),
        test_dependencies: in_scope(&["test"]).collect(),
        excluded_tests: [
            patterns(pom, SUREFIRE, "excludes"),
            INTEGRATION_TESTS.map(String::from).into(),
        ]
        .concat(),
        uncompiled_tests: patterns(pom, COMPILER, "testExcludes"),
        compiler_options: Vec::from_iter(has_parameters.then(|| "-parameters".into())),
        encoding: compiler_setting(pom, "encoding", "project.build.sourceEncoding")
            .map(String::from),
        jvm_options: jvm_options(pom),
    })
}

fn resources<'a>(pom: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    let of_code = children(pom, &["build", "resources"]);
    let of_tests = children(pom, &["build", "testResources"]);
    of_code
        .chain(of_tests)
        .filter_map(|it| value(it, &["directory"]))
}

fn jvm_options(pom: Node<'_, '_>) -> Vec<String> {
    let surefire = plugin(pom, SUREFIRE);
    let configured = surefire.and_then(|it| value(it, &["configuration", "argLine"]));
    let usual = value(pom, &["properties", "argLine"]).unwrap_or_default();
    let line = configured.unwrap_or(usual).replace("@{argLine}", usual);
    let mut options = shlex::split(&line).unwrap_or_default();
    let properties = surefire
        .into_iter()
        .flat_map(|it| children(it, &["configuration", "systemPropertyVariables"]));
    for property in properties {
        let value = property.text().unwrap_or_default().trim();
        options.push(format!("-D{}={value}", property.tag_name().name()));
    }
    options
}

/// A list of patterns in a plugin's configuration.
fn patterns(pom: Node<'_, '_>, name: &str, list: &str) -> Vec<String> {
    let listed = plugin(pom, name)
        .into_iter()
        .flat_map(|it| children(it, &["configuration", list]));
    let patterns = listed
        .filter_map(|it| it.text())
        .flat_map(|text| text.split(','));
    patterns.map(|it| it.trim().into()).collect()
}

fn compiler_setting<'a>(pom: Node<'a, '_>, name: &str, property: &str) -> Option<&'a str> {
    let configured = plugin(pom, COMPILER).and_then(|it| value(it, &["configuration", name]));
    configured.or_else(|| value(pom, &["properties", property]))
}

/// The scope and the file in a line such as `g:a:jar:1.0:test:/path/a.jar -- module a`.
fn dependency(line: &str) -> Option<(&str, &str)> {
    let (coordinate, _) = line.split_once(":/")?;
    let file = line[coordinate.len() + 1..]
        .split(['\u{1b}'])
        .next()?
        .split(" -- module ")
        .next()?;
    let file = file.trim_end().trim_end_matches(" (optional)");
    Some((coordinate.rsplit(':').next()?, file))
}

fn plugin<'a, 'i>(pom: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    children(pom, &["build", "plugins"]).find(|it| value(*it, &["artifactId"]) == Some(name))
}

fn find<'a, 'i>(from: Node<'a, 'i>, path: &[&str]) -> Option<Node<'a, 'i>> {
    path.iter().try_fold(from, |node, name| {
        node.children().find(|it| it.has_tag_name(*name))
    })
}

pub(super) fn value<'a>(from: Node<'a, '_>, path: &[&str]) -> Option<&'a str> {
    find(from, path)?.text().map(str::trim)
}

pub(super) fn children<'a, 'i>(
    from: Node<'a, 'i>,
    path: &[&str],
) -> impl Iterator<Item = Node<'a, 'i>> + use<'a, 'i> {
    find(from, path)
        .into_iter()
        .flat_map(|it| it.children())
        .filter(Node::is_element)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dependency_is_read_with_or_without_its_remarks() {
        let found = Some(("test", "/my repo/a-1.jar"));
        for rest in [
            "",
            " (optional)",
            " -- module a (auto)",
            " (optional)\u{1b}[36m -- module a",
        ] {
            let line = format!("   g:a:jar:tests:1:test:/my repo/a-1.jar{rest}");
            assert_eq!(super::dependency(&line), found);
        }
        assert_eq!(
            super::dependency("The following files have been resolved:"),
            None
        );
    }
}
