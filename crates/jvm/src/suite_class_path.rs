//! The JDK and the class path of a suite, in the order that Maven would give it.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_jdk::{Jdk, maven};

use crate::context::Context;
use crate::suite::Sources;
use crate::{Error, Suite, Target};

/// Classes that only a JUnit 4 or a Hamcrest newer than ours has.
const NEWER: [&str; 2] = [
    "org/junit/function/ThrowingRunnable.class",
    "org/hamcrest/text/CharSequenceLength.class",
];
const MANIFEST: &str = "META-INF/MANIFEST.MF";

pub(crate) struct SuiteClassPath<'a> {
    pub(crate) jdk: &'a Jdk,
    /// The tool's folders without classes. They override the subject's resources.
    pub(crate) resources: Vec<Utf8PathBuf>,
    pub(crate) subject: Vec<Utf8PathBuf>,
    /// JUnit, and the tool's other entries.
    pub(crate) libraries: Vec<Utf8PathBuf>,
}

impl<'a> SuiteClassPath<'a> {
    pub(crate) fn of(
        context: &'a Context,
        target: &Target,
        suite: &Suite,
        sources: &Sources,
    ) -> Result<Self, Error> {
        let extra = match sources.files.is_empty() {
            true => &[][..],
            false => &suite.classpath,
        };
        if let Some(entry) = extra.iter().find(|entry| !entry.exists()) {
            return Err(Error::Measuring(format!(
                "the tool's class path entry {entry} is gone; put it back"
            )));
        }
        let jdk = context.jdk_for(extra)?;
        let (resources, mut others): (Vec<_>, Vec<_>) =
            extra.iter().cloned().partition(|it| has_no_classes(it));
        let uses_jupiter = sources.files.values().any(|file| file.uses_jupiter);
        let mut libraries = match uses_jupiter {
            true => context.toolkit.jupiter.clone(),
            false => Vec::new(),
        };
        for class in NEWER {
            let holders = context.locate(&others, class)?;
            libraries.extend(others.extract_if(.., |entry| holders.contains_key(entry)));
        }
        libraries.extend(context.toolkit.junit.iter().cloned().chain(others));
        Ok(Self {
            jdk,
            resources,
            subject: unsealed(sources, context, &target.subject.classpath, jdk)?,
            libraries,
        })
    }

    pub(crate) fn all(&self) -> Vec<Utf8PathBuf> {
        [&self.resources[..], &self.subject, &self.libraries].concat()
    }
}

fn has_no_classes(entry: &Utf8Path) -> bool {
    let tree = walkdir::WalkDir::new(entry).follow_links(true);
    let mut files = tree.into_iter().flatten();
    entry.is_dir() && !files.any(|file| file.path().extension().is_some_and(|it| it == "class"))
}

/// The subject's entries, with a sealed or signed jar replaced by its unpacked content if a test is
/// in one of its packages. The JVM would refuse that test, although the subject's own build runs
/// it.
pub(crate) fn unsealed(
    sources: &Sources,
    context: &Context,
    entries: &[Utf8PathBuf],
    jdk: &Jdk,
) -> Result<Vec<Utf8PathBuf>, Error> {
    let jars = Vec::from_iter(entries.iter().filter(|it| it.is_file()).cloned());
    let manifests = context.locate(&jars, MANIFEST)?;
    let mut open = Vec::new();
    for entry in entries {
        let manifest = manifests.get(entry).map(|text| text.to_lowercase());
        let says = |words| manifest.as_ref().is_some_and(|text| text.contains(words));
        let is_closed = says("sealed: true") || says("-digest: ");
        let folder = is_closed.then(|| maven::unpacked(entry, jdk)).transpose()?;
        let Some(folder) = folder.filter(|folder| shares_package(sources, folder)) else {
            open.push(entry.clone());
            continue;
        };
        if says("multi-release: true") {
            let releases = (9..=jdk.feature()).rev();
            let versions = releases.map(|it| folder.join(format!("META-INF/versions/{it}")));
            open.extend(versions.filter(|dir| dir.is_dir()));
        }
        open.push(folder);
    }
    Ok(open)
}

fn shares_package(sources: &Sources, classes: &Utf8Path) -> bool {
    let mut types = sources.files.values().flat_map(|it| &it.outline.types);
    types.any(|name| {
        let package = classes.join(name.replace('.', "/")).with_file_name("");
        let mut files = package.read_dir_utf8().into_iter().flatten().flatten();
        files.any(|file| file.path().extension() == Some("class"))
    })
}
