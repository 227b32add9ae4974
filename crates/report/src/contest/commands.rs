//! The commands that give a page's numbers again.

use tiltyard_scoring::Options;

use super::Report;

/// The command that made the runs, with the scoring of this page, if it is recorded.
pub(super) fn campaign(report: &Report<'_>) -> Option<String> {
    let typed = &report.campaign.invocation.as_ref()?.command;
    Some(command(&rescored(typed, &report.scores.options))).filter(|line| !line.is_empty())
}

/// The command that writes this page.
pub(super) fn report(report: &Report<'_>) -> String {
    let options = &report.scores.options;
    let mut words =
        Vec::from(["tiltyard", "report", report.origin.path.as_str()].map(String::from));
    let mut scoring = flags(options);
    // Without any flag, a folder is scored as it last was.
    if scoring.is_empty() {
        scoring = vec!["--formula".into(), options.formula.to_string()];
    }
    words.extend(scoring);
    words.extend(report.origin.mixed.as_ref().map(|_| "--allow-mixed".into()));
    command(&words)
}

/// The words of a `tiltyard run`, with these `options` in the place of its own. `--redo` goes too,
/// since a new folder has nothing to redo.
fn rescored(typed: &[String], options: &Options) -> Vec<String> {
    if typed.iter().all(|word| word != "run") {
        return typed.to_vec();
    }
    let is_replaced =
        |name: &str| name == "redo" || values(options).iter().any(|(flag, _)| *flag == name);
    let mut kept = Vec::new();
    let mut words = typed.iter();
    while let Some(word) = words.next() {
        let flag = word.strip_prefix("--").unwrap_or_default();
        match flag.split_once('=') {
            Some((name, _)) if is_replaced(name) => {}
            None if is_replaced(flag) => drop(words.next()),
            _ => kept.push(word.clone()),
        }
    }
    [kept, flags(options)].concat()
}

/// Each scoring flag, with the value that gives these options.
fn values(options: &Options) -> [(&'static str, String); 11] {
    let budgets: Vec<_> = options.only_budgets.iter().map(u32::to_string).collect();
    let missing = options.missing.map_or("", |missing| missing.name());
    [
        ("formula", options.formula.to_string()),
        ("missing", missing.to_owned()),
        ("only-budgets", budgets.join(",")),
        ("only-tools", options.only_tools.join(",")),
        ("only-benchmarks", options.only_benchmarks.join(",")),
        ("weight-lines", options.weights.lines.to_string()),
        ("weight-conditions", options.weights.conditions.to_string()),
        ("weight-mutants", options.weights.mutants.to_string()),
        ("weight-faults", options.weights.faults.to_string()),
        ("resamples", options.resamples.to_string()),
        ("bootstrap-seed", options.seed.to_string()),
    ]
}

/// The flags that give these options, without those that only say what is usual.
fn flags(options: &Options) -> Vec<String> {
    let pairs = values(options).into_iter().zip(values(&Options::default()));
    let changed = pairs.filter(|(own, usual)| own != usual);
    changed
        .flat_map(|((flag, value), _)| [format!("--{flag}"), value])
        .collect()
}

fn command(words: &[String]) -> String {
    let words: Vec<_> = words
        .iter()
        .map(|word| crate::terminal::printable(word))
        .collect();
    // Only a NUL is refused, and none is printable.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

#[test]
fn a_repeated_campaign_redoes_nothing_and_is_scored_as_the_page() {
    let typed = "tiltyard run a.toml --redo mine --weight-lines=3 --out o --redo=G-1 --missing drop --jobs 2";
    let mut options = Options::default();
    options.formula = tiltyard_scoring::Formula::Juge;
    let words = rescored(
        &Vec::from_iter(typed.split(' ').map(String::from)),
        &options,
    );
    assert_eq!(
        words.join(" "),
        "tiltyard run a.toml --out o --jobs 2 --formula juge"
    );
}
