//! JaCoCo's XML report, by its `report.dtd` 1.1.

use std::collections::BTreeMap;

use tiltyard_results::measured::MeasuredClass;
use tiltyard_results::metrics::{Counter, Counters, MethodCounters};

use super::xml::escape;

/// The types of counter, in the order of JaCoCo's own report.
const TYPES: [&str; 6] = [
    "INSTRUCTION",
    "BRANCH",
    "LINE",
    "COMPLEXITY",
    "METHOD",
    "CLASS",
];

/// An element's children as text, and its counters.
#[derive(Default)]
struct Element {
    children: String,
    counters: BTreeMap<&'static str, Counter>,
}

impl Element {
    fn count(&mut self, kind: &'static str, counter: Counter) {
        let sum = self.counters.entry(kind).or_default();
        sum.missed += counter.missed;
        sum.covered += counter.covered;
    }

    fn count_all(&mut self, other: &Self) {
        other
            .counters
            .iter()
            .for_each(|(kind, counter)| self.count(kind, *counter));
    }

    fn text(&self, tag: &str, attributes: &str) -> String {
        let counters = TYPES.iter().filter_map(|kind| {
            let Counter { missed, covered } = self.counters.get(kind)?;
            (missed + covered > 0).then(|| {
                format!("<counter type=\"{kind}\" missed=\"{missed}\" covered=\"{covered}\"/>\n")
            })
        });
        format!(
            "<{tag} {attributes}>\n{}{}</{tag}>\n",
            self.children,
            String::from_iter(counters)
        )
    }
}

pub(super) fn report(name: &str, classes: &[MeasuredClass]) -> String {
    let mut packages = BTreeMap::<String, BTreeMap<String, Vec<&MeasuredClass>>>::new();
    for class in classes {
        let path = class.source_file();
        let (package, file) = path.rsplit_once('/').unwrap_or(("", &path));
        packages
            .entry(package.into())
            .or_default()
            .entry(file.into())
            .or_default()
            .push(class);
    }
    let mut report = Element::default();
    for (name, files) in &packages {
        let mut package = Element::default();
        let mut source_files = String::new();
        for (file, classes) in files {
            let mut source = Element::default();
            for class in classes {
                package.children += &match &class.counters {
                    Some(counters) => with_counters(counters, file, &mut source),
                    None => without_counters(class, file, &mut source),
                };
            }
            package.count_all(&source);
            source_files += &source.text("sourcefile", &named(file));
        }
        package.children += &source_files;
        report.count_all(&package);
        report.children += &package.text("package", &named(name));
    }
    let prolog = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\n<!DOCTYPE report PUBLIC \"-//JACOCO//DTD Report 1.1//EN\" \"report.dtd\">\n";
    prolog.to_owned() + &report.text("report", &named(name))
}

/// The `class` elements of a class and those nested in it. Their lines and counters go to `source`.
fn with_counters(counters: &Counters, file: &str, source: &mut Element) -> String {
    let mut text = String::new();
    for (name, lines) in &counters.class_lines {
        let mut class = Element::default();
        for own in counters
            .methods
            .iter()
            .filter(|method| method.owner == *name)
        {
            let method = method(own);
            let line = own
                .line
                .map(|line| format!(" line=\"{line}\""))
                .unwrap_or_default();
            let attributes = format!(
                "{} desc=\"{}\"{line}",
                named(&own.name),
                escape(&own.descriptor)
            );
            class.children += &method.text("method", &attributes);
            class.count_all(&method);
        }
        if let Some(methods) = class.counters.get("METHOD").copied() {
            class.count("CLASS", one(methods.covered > 0));
        }
        // Methods and classes may share a line, so the counts of lines are no sums.
        class.counters.remove("LINE");
        source.count_all(&class);
        class.count("LINE", *lines);
        text += &class_text(&class, name, file);
    }
    for line in &counters.lines {
        let Counter {
            missed: mi,
            covered: ci,
        } = line.instructions;
        let Counter {
            missed: mb,
            covered: cb,
        } = line.branches;
        source.children += &format!(
            "<line nr=\"{}\" mi=\"{mi}\" ci=\"{ci}\" mb=\"{mb}\" cb=\"{cb}\"/>\n",
            line.line
        );
        source.count("LINE", one(ci > 0));
    }
    text
}

/// For a run of release 0.1.0, of which only the totals are known.
fn without_counters(measured: &MeasuredClass, file: &str, source: &mut Element) -> String {
    let coverage = &measured.coverage;
    let of = |covered: usize, total: usize| Counter {
        covered,
        missed: total.saturating_sub(covered),
    };
    let mut class = Element::default();
    class.count(
        "LINE",
        of(coverage.covered_lines.len(), coverage.lines_total),
    );
    class.count(
        "BRANCH",
        of(coverage.branches_covered, coverage.branches_total),
    );
    source.count_all(&class);
    class_text(&class, &measured.class, file)
}

fn method(counters: &MethodCounters) -> Element {
    let mut method = Element::default();
    method.count("INSTRUCTION", counters.instructions);
    method.count("BRANCH", counters.branches);
    method.count("LINE", counters.lines);
    method.count("COMPLEXITY", counters.complexity);
    method.count("METHOD", one(counters.instructions.covered > 0));
    method
}

fn class_text(class: &Element, name: &str, file: &str) -> String {
    let attributes = format!(
        "{} sourcefilename=\"{}\"",
        named(&name.replace('.', "/")),
        escape(file)
    );
    class.text("class", &attributes)
}

fn one(is_covered: bool) -> Counter {
    Counter {
        covered: is_covered.into(),
        missed: (!is_covered).into(),
    }
}

fn named(name: &str) -> String {
    format!("name=\"{}\"", escape(name))
}
