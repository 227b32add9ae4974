//! What a POM, or Maven 1's `project.xml`, declares. It is read here where Maven cannot read it.

use std::collections::HashMap;

use camino::Utf8Path;
use roxmltree::{Document, Node, ParsingOptions};
use tiltyard_files::text;

use super::maven::{children, value};

const FILES: [&str; 2] = ["pom.xml", "project.xml"];
/// Properties may refer to each other, and in a cycle.
const MOST_SUBSTITUTIONS: usize = 20;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Declared {
    /// As `GROUP:ARTIFACT:VERSION`. A version that only a POM elsewhere knows is left empty.
    pub(crate) dependencies: Vec<String>,
    pub(crate) test_dependencies: Vec<String>,
    pub(crate) encoding: Option<String>,
}

impl Declared {
    /// From the files in `dir` and in the folders above it, up to `top`.
    pub(crate) fn read(dir: &Utf8Path, top: &Utf8Path) -> Self {
        let folders = dir.ancestors().take_while(|it| it.starts_with(top));
        let files = folders.filter_map(|it| {
            FILES
                .iter()
                .find_map(|name| std::fs::read(it.join(name)).ok())
        });
        Self::parse(&Vec::from_iter(
            files.map(|bytes| text::lossy(&bytes).into_owned()),
        ))
    }

    /// `texts` begins with the module's own, which overrides the others.
    fn parse(texts: &[String]) -> Self {
        let options = || ParsingOptions {
            allow_dtd: true,
            ..ParsingOptions::default()
        };
        let documents = texts
            .iter()
            .filter_map(|text| Document::parse_with_options(text, options()).ok());
        let documents = Vec::from_iter(documents);
        let poms = || documents.iter().map(Document::root_element);
        let mut properties = HashMap::new();
        let mut versions = HashMap::new();
        for pom in poms().rev() {
            let named = children(pom, &["properties"]);
            properties.extend(
                named.map(|it| (it.tag_name().name(), it.text().unwrap_or_default().trim())),
            );
            let managed = children(pom, &["dependencyManagement", "dependencies"]);
            versions.extend(managed.map(|it| (artifact(it), value(it, &["version"]))));
        }
        let mut found = Self {
            encoding: Some(filled("${project.build.sourceEncoding}", &properties))
                .filter(|it| !it.contains('$')),
            ..Self::default()
        };
        for dependency in poms().flat_map(|pom| children(pom, &["dependencies"])) {
            if value(dependency, &["type"]).is_some_and(|kind| kind != "jar") {
                continue;
            }
            let artifact = artifact(dependency);
            let version =
                value(dependency, &["version"]).or(versions.get(&artifact).copied().flatten());
            let coordinate = filled(
                &format!("{artifact}:{}", version.unwrap_or_default()),
                &properties,
            );
            let scope =
                value(dependency, &["scope"]).or(value(dependency, &["properties", "scope"]));
            match scope {
                Some("test") => found.test_dependencies.push(coordinate),
                _ => found.dependencies.push(coordinate),
            }
        }
        found
    }
}

/// As `GROUP:ARTIFACT`. Maven 1 may give one `id` for both.
fn artifact(dependency: Node<'_, '_>) -> String {
    let part = |name| {
        value(dependency, &[name])
            .or(value(dependency, &["id"]))
            .unwrap_or_default()
    };
    format!("{}:{}", part("groupId"), part("artifactId"))
}

fn filled(text: &str, properties: &HashMap<&str, &str>) -> String {
    let mut text = text.to_owned();
    for _ in 0..MOST_SUBSTITUTIONS {
        let name = text
            .split_once("${")
            .and_then(|(_, rest)| rest.split_once('}'));
        let Some((name, value)) = name.and_then(|(name, _)| properties.get_key_value(name)) else {
            break;
        };
        text = text.replacen(&format!("${{{name}}}"), value, 1);
    }
    text
}

#[test]
fn versions_come_from_properties_and_parents_and_maven_1_is_read_too() {
    let own = "<project><properties><v>${w}</v><loop>${loop}</loop></properties><dependencies>
        <dependency><groupId>g</groupId><artifactId>a</artifactId><version>${v}</version></dependency>
        <dependency><groupId>g</groupId><artifactId>b</artifactId><scope>test</scope></dependency>
        <dependency><id>old</id><version>${loop}</version></dependency>
        <dependency><id>site</id><version>1</version><type>plugin</type></dependency>
        </dependencies></project>";
    let parent = "<project><properties><v>0</v><w>2</w>
        <project.build.sourceEncoding>latin1</project.build.sourceEncoding></properties>
        <dependencyManagement><dependencies>
        <dependency><groupId>g</groupId><artifactId>b</artifactId><version>3</version></dependency>
        </dependencies></dependencyManagement></project>";
    let found = Declared::parse(&[own.into(), "<broken".into(), parent.into()]);
    assert_eq!(found.dependencies, ["g:a:2", "old:old:${loop}"]);
    assert_eq!(found.test_dependencies, ["g:b:3"]);
    assert_eq!(found.encoding.as_deref(), Some("latin1"));
}
