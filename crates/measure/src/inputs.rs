//! What a module's measurement depends on, and so what of an earlier one still holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use serde_json::json;
use tiltyard_contest::Error;
use tiltyard_files::digest::{self, Digests};
use tiltyard_files::{self as files, At};
use tiltyard_jvm::{KnownKill, Target};
use tiltyard_results::measured::{MeasuredProject, MeasuredSuite, SuiteInputs};
use tiltyard_source::outline;
use tiltyard_subjects::Module;

use crate::staging::StagedSuite;

/// `project` has the settings and versions, and `patterns` the classes that were asked for.
pub(crate) fn of(
    module: &Module,
    staged: &StagedSuite,
    project: &MeasuredProject,
    patterns: &[String],
    digests: &Digests,
) -> Result<SuiteInputs, Error> {
    let suite = &staged.suite;
    let mut parts = vec![json!([
        project.settings,
        project.versions,
        suite.compiler_options,
        suite.encoding,
        suite.jvm_options
    ])];
    for entry in module
        .outputs
        .iter()
        .chain(&module.dependencies)
        .chain(&suite.classpath)
    {
        parts.push(digests.of(entry, true)?.into());
    }
    for dir in suite.files.iter().chain([&suite.dir]) {
        let mut others = files::plain_files(dir)?;
        others.retain(|file| file.extension() != Some("java"));
        others.sort();
        for file in others {
            parts.push(json!([file, digests.of(&dir.join(&file), false)?]));
        }
    }
    let all = json!([digests.of(&suite.dir, false)?, suite.not_run]);
    Ok(SuiteInputs {
        surroundings: digest::of_bytes(json!(parts).to_string()),
        classes: digest::of_bytes(json!(patterns).to_string()),
        tests: by_type(staged)?,
        suite: digest::of_bytes(all.to_string()),
    })
}

/// The kills of an `earlier` measurement whose test, and all around it, is the same `now`.
pub(crate) fn known_kills(
    earlier: &MeasuredSuite,
    now: &SuiteInputs,
    target: &Target,
) -> BTreeMap<usize, KnownKill> {
    let mut by_site = HashMap::new();
    let classes = earlier
        .classes
        .iter()
        .filter(|_| earlier.inputs.surroundings == now.surroundings);
    for mutant in classes.flat_map(|class| class.mutants.iter().flatten()) {
        let Some((site, test)) = mutant.site.as_ref().zip(mutant.killed_by.as_ref()) else {
            continue;
        };
        let class = test.split(['#', '$']).next().unwrap_or_default();
        if now
            .tests
            .get(class)
            .is_some_and(|it| earlier.inputs.tests.get(class) == Some(it))
        {
            by_site.insert(
                site,
                KnownKill {
                    test: test.clone(),
                    verdict: mutant.verdict,
                },
            );
        }
    }
    let mutants = target.mutants().iter().enumerate();
    mutants
        .filter_map(|(index, it)| Some((index, by_site.remove(&it.site)?)))
        .collect()
}

/// For each top-level type, a hash of its file, of the files whose types that names, and so on.
fn by_type(staged: &StagedSuite) -> Result<BTreeMap<String, String>, Error> {
    let mut texts = Vec::new();
    for file in &staged.sources {
        let path = staged.suite.dir.join(file);
        texts.push(String::from_utf8_lossy(&fs::read(&path).at(&path)?).into_owned());
    }
    let types = Vec::from_iter(texts.iter().map(|text| outline(text).types));
    let mut declaring = HashMap::<&str, Vec<usize>>::new();
    for (file, names) in types.iter().enumerate() {
        for name in names {
            declaring
                .entry(name.rsplit('.').next().unwrap_or(name))
                .or_default()
                .push(file);
        }
    }
    // Strings count too, since `@MethodSource` and reflection name types in them.
    let named_by = |text: &str| {
        let words = text.split(|sign: char| !sign.is_alphanumeric() && sign != '_');
        let files = words.filter_map(|word| declaring.get(word)).flatten();
        BTreeSet::from_iter(files.copied())
    };
    let named = Vec::from_iter(texts.iter().map(|text| named_by(text)));
    let hashes = Vec::from_iter(texts.iter().map(digest::of_bytes));

    let mut by_type = BTreeMap::new();
    for names in &types {
        for name in names {
            // Starting from every file that has the name covers two types of one name.
            let mut open = declaring[name.rsplit('.').next().unwrap_or(name)].clone();
            let mut needed = BTreeSet::new();
            while let Some(file) = open.pop() {
                if needed.insert(hashes[file].as_str()) {
                    open.extend(&named[file]);
                }
            }
            by_type.insert(name.clone(), digest::of_bytes(String::from_iter(needed)));
        }
    }
    Ok(by_type)
}
