//! PIT's `mutations.xml`. It lacks `numberOfTestsRun` and the blocks, which Tiltyard does not know.

use tiltyard_results::measured::{MeasuredClass, MeasuredMutant};
use tiltyard_results::metrics::{MutationSite, Verdict};

use super::xml::escape;

pub(super) fn report(classes: &[MeasuredClass]) -> String {
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<mutations>\n".to_owned();
    for class in classes {
        let path = class.source_file();
        let file = path.rsplit('/').next().unwrap_or_default();
        text.extend(
            class
                .mutants
                .iter()
                .flatten()
                .map(|it| mutation(it, &class.class, file)),
        );
    }
    text + "</mutations>\n"
}

fn mutation(mutant: &MeasuredMutant, class: &str, file: &str) -> String {
    let status = match mutant.verdict {
        Verdict::Killed => "KILLED",
        Verdict::Timeout => "TIMED_OUT",
        Verdict::Memory => "MEMORY_ERROR",
        Verdict::Exit => "RUN_ERROR",
        Verdict::Survived => "SURVIVED",
        Verdict::Uncovered => "NO_COVERAGE",
    };
    let site = mutant
        .site
        .clone()
        .unwrap_or_else(|| partial_site(mutant, class));
    let element = |tag: &str, content: &str| format!("<{tag}>{}</{tag}>", escape(content));
    let indexes = site
        .indexes
        .iter()
        .map(|index| element("index", &index.to_string()));
    let parts = [
        element("sourceFile", file),
        element("mutatedClass", &site.class),
        element("mutatedMethod", &site.method),
        element("methodDescription", &site.descriptor),
        element("lineNumber", &mutant.line.to_string()),
        element("mutator", &site.mutator),
        format!("<indexes>{}</indexes><blocks/>", String::from_iter(indexes)),
        element(
            "killingTest",
            &mutant
                .killed_by
                .as_deref()
                .unwrap_or_default()
                .replace('#', "."),
        ),
        element("description", &mutant.description),
    ];
    format!(
        "<mutation detected='{}' status='{status}'>{}</mutation>\n",
        mutant.verdict.is_killed(),
        parts.concat()
    )
}

/// What release 0.1.0 recorded of a site.
fn partial_site(mutant: &MeasuredMutant, class: &str) -> MutationSite {
    let (inner, method) = mutant
        .method
        .rsplit_once('.')
        .unwrap_or(("", &mutant.method));
    MutationSite {
        class: format!("{class}{inner}"),
        method: method.into(),
        descriptor: String::new(),
        indexes: Vec::new(),
        mutator: mutant.operator.clone(),
    }
}
