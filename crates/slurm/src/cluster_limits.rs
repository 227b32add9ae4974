//! What a cluster allows.

use tiltyard_contest::campaign::config::SlurmConfig;
use tiltyard_contest::{Error, Event, Progress};

use crate::client::{self, SlurmError};

pub(crate) struct ClusterLimits {
    /// Tasks in one array.
    pub(crate) array: usize,
    /// Tasks that may be submitted now.
    pub(crate) jobs: usize,
    /// One line of `scontrol` for each.
    partitions: String,
}

impl ClusterLimits {
    /// Asks Slurm. The campaign has so many tasks `queued` already, which count against its `max_jobs`.
    pub(crate) fn ask(
        settings: &SlurmConfig,
        queued: usize,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let ask = || {
            let config = client::scontrol(&["show", "config"])?;
            let partitions = client::scontrol(&["--all", "--oneliner", "show", "partition"])?;
            Ok(Self::read(&config, partitions, client::count_jobs()?))
        };
        let mut limits = match ask() {
            Ok(limits) => limits,
            Err(SlurmError::Other(error)) => return Err(error),
            // A dry run needs no cluster, and `sbatch` will say what is wrong with this one.
            Err(_) => {
                progress(Event::Warning(
                    "Slurm did not tell its limits, so its defaults are assumed",
                ));
                Self::read("", String::new(), 0)
            }
        };
        if let Some(own) = settings.max_jobs {
            limits.jobs = limits.jobs.min(own.saturating_sub(queued));
        }
        if limits.array == 0 {
            return Err(Error::Refused(
                "this cluster takes no job arrays (MaxArraySize is 0); ask its administrators, or call `tiltyard run` without --slurm in one job".into(),
            ));
        }
        Ok(limits)
    }

    fn read(config: &str, partitions: String, taken: usize) -> Self {
        let value = |key| client::setting(config, key);
        let number = |key| value(key)?.parse::<usize>().ok();
        let parameters = value("SchedulerParameters").unwrap_or_default().split(',');
        let tasks =
            parameters.filter_map(|pair| pair.strip_prefix("max_array_tasks=")?.parse().ok());
        let most_jobs = number("MaxJobCount").unwrap_or(10_000);
        Self {
            array: tasks.fold(number("MaxArraySize").unwrap_or(1001), usize::min),
            // We take half of what is free, since nobody can submit once the controller is full.
            jobs: most_jobs.saturating_sub(taken) / 2,
            partitions,
        }
    }

    /// The seconds that a job may take in all of some partitions, or in the default one.
    pub(crate) fn longest(&self, names: Option<&str>) -> Option<u64> {
        let is_meant = |line: &&str| match names {
            Some(names) => names
                .split(',')
                .any(|name| field(line, "PartitionName=") == Some(name)),
            None => field(line, "Default=") == Some("YES"),
        };
        let meant = self.partitions.lines().filter(is_meant);
        meant
            .filter_map(|line| seconds(field(line, "MaxTime=")?))
            .min()
    }

    pub(crate) fn partitions(&self) -> Vec<&str> {
        let lines = self.partitions.lines();
        lines
            .filter_map(|line| field(line, "PartitionName="))
            .collect()
    }
}

fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    line.split(' ').find_map(|word| word.strip_prefix(key))
}

/// The seconds of `[DAYS-]HOURS:MINUTES:SECONDS`; `None` for `UNLIMITED`.
fn seconds(time: &str) -> Option<u64> {
    let parts = time.rsplit(['-', ':']).zip([1, 60, 3600, 86_400]);
    parts
        .map(|(part, unit)| Some(u64::from(part.parse::<u32>().ok()?) * unit))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::ClusterLimits;

    #[test]
    fn the_strictest_limit_counts_and_half_the_controller_is_left_to_others() {
        let config = "MaxArraySize  = 5000\nMaxJobCount = 900\nSchedulerParameters = a=1,max_array_tasks=70\n";
        let partitions = "PartitionName=a Default=NO MaxTime=00:05:00\n\
            PartitionName=b Default=YES DefaultTime=01:00:00 MaxTime=2-01:00:00\n\
            PartitionName=c Default=NO MaxTime=UNLIMITED\n";
        let limits = ClusterLimits::read(config, partitions.into(), 100);
        assert_eq!((limits.array, limits.jobs), (70, 400));
        assert_eq!(
            [None, Some("c"), Some("c,a,b")].map(|names| limits.longest(names)),
            [Some(176_400), None, Some(300)]
        );
    }
}
