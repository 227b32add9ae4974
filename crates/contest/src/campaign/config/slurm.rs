//! The `[slurm]` table. It says where runs are made, and so is no part of the manifest.

use super::problems::OnLine;
use super::table::Table;
use super::values::{MOST_SECONDS, number, text};
use toml::de::DeValue;

/// Options of `sbatch` that would break the jobs, and the keys that stand for some of them.
const RESERVED: [(&str, &str); 21] = [
    ("account", "`account`"),
    ("array", "`throttle`"),
    ("chdir", ""),
    ("clusters", ""),
    ("cpus-per-task", "`cores` in [limits]"),
    ("dependency", ""),
    ("error", ""),
    ("export", "`setup`"),
    ("hold", ""),
    ("job-name", ""),
    ("kill-on-invalid-dep", ""),
    ("nodes", ""),
    ("ntasks", ""),
    ("open-mode", ""),
    ("output", ""),
    ("partition", "`partition`"),
    ("signal", ""),
    ("test-only", "--dry-run"),
    ("time", "`time_limit`"),
    ("wait", ""),
    ("wrap", ""),
];

/// The `[slurm]` table.
#[derive(Debug)]
pub struct SlurmConfig {
    /// The line of its heading, if it has one.
    pub line: Option<usize>,
    /// For all jobs but those with GPUs.
    pub partition: Option<OnLine<String>>,
    /// For jobs with GPUs.
    pub gpu_partition: Option<OnLine<String>>,
    /// Slurm's name for the kind of GPU.
    pub gpu_type: Option<String>,
    /// The account to charge.
    pub account: Option<String>,
    /// The most tasks that run at a time.
    pub throttle: Option<usize>,
    /// The most tasks in the queue.
    pub max_jobs: Option<usize>,
    /// The most seconds that a job may take.
    pub time_limit: Option<u64>,
    /// The seconds of work that one task gets.
    pub batch: u64,
    /// The seconds that measuring one run usually takes.
    pub measure_time: u64,
    /// More options for `sbatch`.
    pub options: Vec<String>,
    /// Lines for the shell, run before each task.
    pub setup: Vec<String>,
}

pub(super) fn read(top: &mut Table<'_>) -> SlurmConfig {
    let line = top.line_of("slurm");
    let mut table = top.table("slurm", "[slurm]");
    let name = || {
        text("a name in quotes, without blanks", |name| {
            !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c.is_control())
        })
    };
    let command = text("a shell's command in quotes", |line| !line.contains('\0'));
    let settings = SlurmConfig {
        partition: table.located("partition", name()),
        gpu_partition: table.located("gpu_partition", name()),
        gpu_type: table.get("gpu_type", name()),
        account: table.get("account", name()),
        throttle: table.get("throttle", number(1..=100_000)),
        max_jobs: table.get("max_jobs", number(4..=100_000_000)),
        time_limit: table.get("time_limit", number(120..=MOST_SECONDS)),
        batch: table.get("batch", number(1..=MOST_SECONDS)).unwrap_or(600),
        measure_time: table.get("measure_time", number(1..=86_400)).unwrap_or(30),
        options: table.values("options", option),
        setup: table.values("setup", command),
        line,
    };
    table.finish();
    settings
}

fn option(value: &DeValue<'_>) -> Result<String, String> {
    let expected =
        "one long option of sbatch for each item, as in [\"--qos=long\", \"--exclusive\"]";
    let is_one_line = |text: &&str| !text.contains(char::is_control);
    let text = value.as_str().filter(is_one_line).ok_or(expected)?;
    let name = text
        .strip_prefix("--")
        .and_then(|rest| rest.split('=').next());
    let is_name = |name: &&str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let name = name.filter(is_name).ok_or(expected)?;
    // `sbatch` takes any start of a name for the whole.
    let reserved = RESERVED.iter().find(|(whole, _)| whole.starts_with(name));
    match reserved {
        None => Ok(text.into()),
        Some((reserved, "")) => Err(format!(
            "no --{reserved}, which Tiltyard must decide; remove it"
        )),
        Some((reserved, key)) => Err(format!("no --{reserved}; use {key}")),
    }
}
