//! A synthetic campaign of any size, on classes with one method each.

use camino::Utf8Path;
use tiltyard_jdk::Jdk;

use crate::files::write;
use crate::java::javac;

pub(crate) const BUDGETS: [u32; 2] = [30, 120];

/// The tools are `t1`, `t2` and so on, and the benchmarks `S-1`, `S-2` and so on.
pub(crate) struct Campaign {
    pub(crate) tools: usize,
    pub(crate) classes: usize,
    pub(crate) runs: usize,
}

impl Campaign {
    /// Compiles the classes and writes `tiltyard.toml`. Each tool is the command line `generate`.
    pub(crate) fn write(&self, dir: &Utf8Path, generate: &str) -> anyhow::Result<()> {
        let names = Vec::from_iter((1..=self.classes).map(|number| format!("C{number}")));
        let class = |name| format!("class {name} {{ int f(int x) {{ return x + 1; }} }}\n");
        let src = dir.join("src");
        write(
            &src.join("All.java"),
            String::from_iter(names.iter().map(class)),
        )?;
        javac(&Jdk::choose(None)?, &src, &[], &dir.join("classes"))?;

        // If the campaign is submitted to Slurm, no job begins.
        let mut text = format!(
            "runs = {}\nbudgets = {BUDGETS:?}\nslurm.options = '--begin=now+1day'\n\
             [[subject]]\nid = 'S'\nbin = 'classes'\nclasses = {names:?}\n",
            self.runs
        );
        for tool in 1..=self.tools {
            text += &format!("[[tool]]\nname = 't{tool}'\ngenerate = '{generate}'\n");
        }
        write(&dir.join("tiltyard.toml"), text)
    }
}
