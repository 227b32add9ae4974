//! `tiltyard pbt analyse`.

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_pbt::STORE;
use tiltyard_pbt::analysis::{Analysis, Options};
use tiltyard_report::buckets::{Experiment, Strategy, Workload};

use crate::console::{note, printable, say};

#[derive(Debug, clap::Args)]
pub(super) struct Analyse {
    /// A store that Tiltyard or ETNA wrote, or its folder
    #[arg(default_value = STORE)]
    store: Utf8PathBuf,

    /// Print it as JSON, with every task's p-values
    #[arg(long)]
    json: bool,

    /// Write a page with the bucket chart, or the chart alone if the name ends in .svg
    #[arg(short, long, value_name = "FILE")]
    out: Option<Utf8PathBuf>,

    /// The seconds between buckets
    #[arg(
        long,
        value_name = "SECONDS",
        value_delimiter = ',',
        default_value = "0.1,1,10,60"
    )]
    bounds: Vec<f64>,

    /// Place a task by the mean of its trials, not by the slowest
    #[arg(long)]
    mean: bool,

    /// Count a bug only if it was found in less than this [default: each trial's timeout]
    #[arg(long, value_name = "SECONDS")]
    limit: Option<f64>,

    /// Compare strategies by their number of inputs, not by time
    #[arg(long)]
    inputs: bool,

    /// A strategy that always tries the same inputs, such as an enumerator; may be repeated
    #[arg(long, value_name = "STRATEGY")]
    deterministic: Vec<String>,

    /// Look at this strategy only; may be repeated
    #[arg(long)]
    strategy: Vec<String>,
}

impl Analyse {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let options = Options {
            bounds: self.bounds,
            by_mean: self.mean,
            limit: self.limit,
            by_inputs: self.inputs,
            deterministic: self.deterministic,
            strategies: self.strategy,
        };
        let store = store_at(&self.store).unwrap_or(self.store);
        let analysis = tiltyard_pbt::analyse(&store, &options)?;
        for warning in &analysis.warnings {
            note(format_args!("warning: {}", printable(warning)));
        }
        if self.json {
            say(analysis.json());
        } else {
            say(presentation(&analysis).text());
        }
        if let Some(out) = &self.out {
            tiltyard_results::outputs::check_named(out, &[&store])?;
            presentation(&analysis).write(out)?;
            note(format_args!("wrote {out}"));
        }
        Ok(())
    }
}

/// The store that a path means, if it names one or an experiment's folder.
fn store_at(path: &Utf8Path) -> Option<Utf8PathBuf> {
    let inside = Some(path.join(STORE)).filter(|store| store.is_file());
    inside.or_else(|| (path.extension() == Some("jsonl")).then(|| path.into()))
}

fn presentation(analysis: &Analysis) -> Experiment {
    let mut workloads = Vec::new();
    for (name, tallies) in &analysis.workloads {
        let significance = &analysis.significance[name];
        let mut strategies = Vec::new();
        for (row, (name, tally)) in tallies.iter().enumerate() {
            let cells = significance.wins[row].iter().zip(&significance.a12[row]);
            strategies.push(Strategy {
                name: name.clone(),
                solved: tally.solved,
                partial: tally.partial,
                buckets: tally.buckets.clone(),
                against: cells.map(|(&wins, &a12)| Some((wins, a12?))).collect(),
            });
        }
        workloads.push(Workload {
            name: name.clone(),
            strategies,
            compared: significance.tasks,
        });
    }
    Experiment {
        bounds: analysis.options.bounds.clone(),
        by_mean: analysis.options.by_mean,
        by_inputs: analysis.options.by_inputs,
        workloads,
        warnings: analysis.warnings.clone(),
    }
}
