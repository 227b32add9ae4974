//! Release 0.1.0 left the values of `env`, which may be keys, in a campaign's folder.

use camino::Utf8Path;
use tiltyard_files as files;
use tiltyard_results::ResultsDir;
use tiltyard_results::layout::SLURM;
use tiltyard_results::submission::Submission;

use crate::Error;
use crate::campaign::config::{Config, without_env_values};

/// Takes them out of the submissions and the logs. This must happen before the manifest is written
/// with hashes only, since a report can then no longer mask them.
pub(super) fn hide_env_values(config: &Config, out: &Utf8Path) -> Result<(), Error> {
    let submissions = files::entries(&out.join(SLURM)).flat_map(|dir| Submission::open(&dir));
    for mut submission in submissions {
        let public = without_env_values(&submission.plan.text);
        if !submission.plan.hides_env && public != submission.plan.text {
            let private = std::mem::replace(&mut submission.plan.text, public);
            submission.plan.hides_env = true;
            submission.write(&private)?;
        }
    }
    for tool in config.tools.iter().filter(|it| !it.settings.env.is_empty()) {
        for &budget in &config.budgets {
            let results = ResultsDir::within(out, &tool.name, budget);
            if results.dir.is_dir() {
                for run in results.runs()? {
                    tiltyard_driver::mask_logs(&run.dir, &tool.settings)?;
                }
            }
        }
    }
    Ok(())
}
