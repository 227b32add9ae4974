//! The name of a jar in Maven's repositories.

use crate::Error;

/// `GROUP:ARTIFACT:VERSION`, with an optional `:CLASSIFIER` as Gradle writes it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Coordinate<'a> {
    pub(super) group: &'a str,
    pub(super) name: &'a str,
    pub(super) version: &'a str,
    /// Empty for the artifact's main jar.
    pub(super) classifier: &'a str,
}

/// Whether a text has the form `GROUP:ARTIFACT:VERSION` or `GROUP:ARTIFACT:VERSION:CLASSIFIER`.
pub fn is_coordinate(text: &str) -> bool {
    Coordinate::parse(text).is_ok()
}

impl<'a> Coordinate<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, Error> {
        // The parts go into XML and into paths, so they may hold nothing that means something there.
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
        };
        match *Vec::from_iter(text.split(':')) {
            // `GROUP:ARTIFACT:jar:VERSION` is how Maven prints a coordinate without a classifier.
            [group, name, version, ref more @ ..]
                if more.len() <= 1 && version != "jar" && text.split(':').all(is_plain) =>
            {
                Ok(Self {
                    group,
                    name,
                    version,
                    classifier: more.first().unwrap_or(&""),
                })
            }
            _ => Err(Error::Coordinate(text.into())),
        }
    }

    /// The elements of a dependency in a POM.
    pub(super) fn xml(self) -> String {
        let Self {
            group,
            name,
            version,
            classifier,
        } = self;
        format!(
            "<groupId>{group}</groupId><artifactId>{name}</artifactId>\
             <version>{version}</version><classifier>{classifier}</classifier>"
        )
    }

    /// Its place in a folder of the cache, without an ending.
    pub(super) fn path(self) -> String {
        let Self {
            group,
            name,
            version,
            classifier,
        } = self;
        match classifier {
            "" => format!("{group}/{name}-{version}"),
            _ => format!("{group}/{classifier}/{name}-{version}"),
        }
    }
}

#[test]
fn a_coordinate_is_three_or_four_plain_parts() {
    let path = |text| Coordinate::parse(text).unwrap().path();
    assert_eq!(path("a.b:c-d:1.0"), "a.b/c-d-1.0");
    assert_eq!(path("a:b:1:tests"), "a/tests/b-1");
    for bad in [
        "a:b",
        "a:b:jar:1",
        "a:b:1:c:d",
        "a:b:1:",
        "..:b:1",
        "a:b:<x>",
        "a::1",
        "a/b:c:1",
    ] {
        assert!(!is_coordinate(bad), "{bad}");
    }
}
