//! Flags for the settings and limits of a tool.

use std::num::NonZeroUsize;
use std::time::Duration;

use bytesize::ByteSize;
use camino::Utf8PathBuf;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::value_parser;
use tiltyard_driver::{Settings, Template};
use tiltyard_results::{Late, ViewKind};
use tiltyard_supervisor::Layers;

/// What a tool may use, and how it is timed.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Terms of a run")]
pub(crate) struct ToolFlags {
    /// Cores for each run
    #[arg(long, value_name = "N", default_value = "1")]
    cores: NonZeroUsize,

    /// Resident memory of all its processes together
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Settings::MEMORY), value_parser = size::<{ 16 << 20 }>)]
    memory: ByteSize,

    /// Processes and threads at one time
    #[arg(long, value_name = "N", default_value_t = Settings::PROCESSES, value_parser = value_parser!(u64).range(4..))]
    processes: u64,

    /// What it may write
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Settings::DISK), value_parser = size::<{ 64 << 10 }>)]
    disk: ByteSize,

    /// Files and folders that it may make
    #[arg(long, value_name = "N", default_value_t = Settings::FILES, value_parser = value_parser!(u64).range(1..))]
    files: u64,

    /// How much is kept of each of its two logs
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Settings::OUTPUT as u64), value_parser = size::<1000>)]
    output: ByteSize,

    /// Let it reach the network
    #[arg(long)]
    network: bool,

    /// Give it a variable; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    env: Vec<(String, String)>,

    /// Pass on a variable of yours, and mask its value in all that is kept; may be repeated
    #[arg(long, value_name = "NAME", value_parser = variable)]
    secret: Vec<String>,

    /// Let it and its tests read a path; may be repeated
    #[arg(long, value_name = "PATH", value_parser = |path: &str| camino::absolute_utf8(path))]
    mount: Vec<Utf8PathBuf>,

    /// Show it its folder at the path that it hard-codes
    #[arg(long, value_name = "PATH")]
    mount_at: Option<Utf8PathBuf>,

    /// GPUs for each run
    #[arg(long, value_name = "N", default_value_t = 0)]
    gpus: usize,

    /// Words before its command, with {dir} for the run's folder and {gpus} for its devices
    #[arg(long, value_name = "WORDS", value_parser = |line: &str| Template::split(line, &["dir", "gpus"]))]
    wrapper: Option<Template>,

    /// What becomes of a tool that is still working when its budget ends
    #[arg(long, value_enum, default_value = "scale")]
    late: LateName,

    /// Run in the tool's folder itself, one run at a time; its temp/ is emptied
    #[arg(long, conflicts_with = "copy")]
    in_place: bool,

    /// Give each run a copy of the tool's folder, even where an overlay would work
    #[arg(long)]
    copy: bool,

    /// The layers of containment to use where the machine has them
    #[arg(
        long,
        value_name = "NAMES",
        env = "TILTYARD_LAYERS",
        default_value = "keeper,cgroup,bubblewrap,namespaces,landlock,seccomp"
    )]
    layers: Layers,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum LateName {
    /// It may go on for as long again, and its score is scaled down
    Scale,
    /// It is stopped, and its tests are taken as they stand
    Ignore,
}

impl ToolFlags {
    /// Exits with wrong usage if one of them was typed, which a campaign's tool would ignore.
    pub(crate) fn refuse(given: &clap::ArgMatches, why: &str) {
        let all = <Self as clap::Args>::augment_args(clap::Command::new("terms"));
        let is_given = |flag: &&clap::Arg| {
            given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let typed = all.get_arguments().find(is_given);
        if let Some(flag) = typed.and_then(clap::Arg::get_long) {
            let conflict = format!("--{flag} {why}; a campaign has its terms in its file\n");
            clap::Error::raw(ErrorKind::ArgumentConflict, conflict).exit()
        }
    }

    /// The settings that they give.
    pub(crate) fn settings(&self, preparation_seconds: u32) -> Settings {
        let mut settings = Settings::new(self.layers);
        settings.limits.memory_bytes = Some(self.memory.as_u64());
        settings.limits.processes = Some(self.processes);
        settings.limits.disk_bytes = Some(self.disk.as_u64());
        settings.limits.files = Some(self.files);
        settings.output_bytes = self.output.as_u64().try_into().unwrap_or(usize::MAX);
        settings.cores = self.cores;
        settings.network = self.network;
        settings.preparation_limit = Duration::from_secs(preparation_seconds.into());
        settings.env = self.env.iter().cloned().collect();
        settings.secrets = self.secret.clone();
        settings.mounts = self.mount.clone();
        settings.mount_at = self.mount_at.clone();
        settings.gpus = self.gpus;
        settings.wrapper = self.wrapper.iter().flat_map(Template::words).collect();
        settings.late = match self.late {
            LateName::Scale => Late::Scale,
            LateName::Ignore => Late::Ignore,
        };
        settings.view = match (self.in_place, self.copy) {
            (true, _) => ViewKind::InPlace,
            (_, true) => ViewKind::Copy,
            _ => ViewKind::Overlay,
        };
        settings
    }
}

fn variable(name: &str) -> Result<String, String> {
    let fix =
        "write a variable's name, of letters, digits and _, that does not start with TILTYARD_";
    Settings::is_variable(name)
        .then(|| name.into())
        .ok_or_else(|| fix.into())
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((variable(name)?, value.into()))
}

/// A number without a unit is bytes, so `--memory 512` is a slip.
fn size<const LEAST: u64>(text: &str) -> Result<ByteSize, String> {
    let least = ByteSize(LEAST);
    let size = text.parse().ok().filter(|&size| size >= least);
    size.ok_or_else(|| format!("write a size of at least {least}, such as 512MiB or 4GiB"))
}
