//! What a `[[tool]]` needs of the machine: variables, secrets, folders, devices and a wrapper.

use std::num::NonZeroUsize;

use camino::Utf8PathBuf;
use tiltyard_driver::Settings;
use tiltyard_supervisor::Mask;

use super::commands;
use super::table::Table;
use super::values::{number, scalar, switch, text};

/// The keys that only a tool which runs can have.
pub(super) const KEYS: [&str; 7] = [
    "feedback",
    "env",
    "secrets",
    "mount_at",
    "max_parallel",
    "gpus",
    "wrapper",
];

const VARIABLE: &str =
    "the name of a variable, of letters, digits and _, that does not start with TILTYARD_";

/// The campaign's `settings`, with the tool's own.
pub(super) fn read(table: &mut Table<'_>, mut settings: Settings) -> Settings {
    settings.network = table.get("network", switch).unwrap_or_default();
    settings.multi_class = table.get("multi_class", switch).unwrap_or_default();
    // The settings of `[measure]` take the place of these, once they are read.
    settings.feedback = table
        .get("feedback", switch)
        .unwrap_or_default()
        .then(Default::default);
    for (name, value) in table.pairs("env", "{ MODEL = \"small\" }", scalar) {
        if Settings::is_variable(&name) {
            settings.env.insert(name, value.value);
        } else {
            let problem = format!("each key of `env` must be {VARIABLE}");
            table.report(value.line, problem);
        }
    }
    for secret in table.list("secrets", text(VARIABLE, Settings::is_variable)) {
        let name = secret.value;
        if settings.env.contains_key(&name) {
            let problem = format!("{name} is in `env` too; keep one of them");
            table.report(secret.line, problem);
        }
        let value = std::env::var(&name).unwrap_or_default();
        let value = value.trim();
        let line = table.document.find(value);
        if let Some(line) = line.filter(|_| value.len() >= Mask::SHORTEST) {
            table.report(line, format_args!("this line holds the value of the secret {name}; remove it, since the file is kept with the results"));
        }
        settings.secrets.push(name);
    }
    settings.mounts = table.values("mounts", table.path());
    let is_absolute = |path: &str| path.starts_with('/') && !path.contains(char::is_control);
    let at = table.get("mount_at", text("an absolute path in quotes", is_absolute));
    settings.mount_at = at.map(|at| Utf8PathBuf::from(at).components().collect());
    let most = table.get("max_parallel", number(1..=100_000));
    settings.max_parallel = most.and_then(NonZeroUsize::new);
    settings.gpus = table.get("gpus", number(0..=64)).unwrap_or(0);
    settings.wrapper = wrapper(table);
    settings
}

fn wrapper(table: &mut Table<'_>) -> Vec<String> {
    if commands::words(table, "wrapper").is_empty() {
        return Vec::new();
    }
    let template = commands::template(table, "wrapper", &["dir", "gpus", "here"]);
    let fill = |name: &str| match name {
        "here" => table.base().to_string(),
        later => format!("{{{later}}}"),
    };
    template.map_or(Vec::new(), |template| template.fill(fill))
}
