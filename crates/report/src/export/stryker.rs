//! Stryker's mutation-testing-report JSON, in version 2 of its schema.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tiltyard_results::measured::{MeasuredClass, MeasuredMutant};
use tiltyard_results::metrics::Verdict;

use crate::records::SourceText;

/// `warn` is told of each class whose source cannot be shown.
pub(super) fn report(classes: &[MeasuredClass], mut warn: impl FnMut(String)) -> String {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    classes
        .iter()
        .for_each(|class| by_file.entry(class.source_file()).or_default().push(class));
    let mut files = BTreeMap::new();
    for (path, classes) in by_file {
        let source = SourceText::of_class(classes[0])
            .map_err(|why| warn(format!("the source of {path} is left empty: {why}")));
        let lines = source.map(|it| it.lines).unwrap_or_default();
        let mut mutants = Vec::new();
        for class in classes {
            mutants.extend(
                class
                    .mutants
                    .iter()
                    .flatten()
                    .map(|it| mutant(it, &class.class, &lines)),
            );
        }
        files.insert(
            path,
            json!({ "language": "java", "source": lines.join("\n"), "mutants": mutants }),
        );
    }
    let all = classes
        .iter()
        .flat_map(|class| class.mutants.iter().flatten());
    let killers = BTreeSet::from_iter(all.filter_map(|it| it.killed_by.as_ref()));
    let tests = Vec::from_iter(
        killers
            .iter()
            .map(|test| json!({ "id": test, "name": test })),
    );
    let report = json!({
        "schemaVersion": "2",
        // The schema requires them, and these are Stryker's defaults.
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "Tiltyard", "version": env!("CARGO_PKG_VERSION") },
        "files": files,
        // The schema's name for tests whose file is not known.
        "testFiles": { "": { "tests": tests } },
    });
    format!("{report}\n")
}

/// A class file gives only a mutant's line, so its location is the code of that whole line.
fn mutant(mutant: &MeasuredMutant, class: &str, lines: &[String]) -> Value {
    let line = mutant.line.max(1);
    let code = lines.get(line as usize - 1).map_or("", String::as_str);
    let end = code.encode_utf16().count() + 1;
    let start = end - code.trim_start().encode_utf16().count();
    // Stryker leaves its `RuntimeError` out of the score, so a JVM that ends is `Killed`.
    let status = match mutant.verdict {
        Verdict::Killed | Verdict::Memory | Verdict::Exit => "Killed",
        Verdict::Timeout => "Timeout",
        Verdict::Survived => "Survived",
        Verdict::Uncovered => "NoCoverage",
    };
    json!({
        "id": format!("{class}:{}", mutant.id),
        "mutatorName": mutant.operator,
        "description": mutant.description,
        "location": { "start": { "line": line, "column": start }, "end": { "line": line, "column": end } },
        "status": status,
        "killedBy": Vec::from_iter(&mutant.killed_by),
    })
}
