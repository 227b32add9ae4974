//! The commands that a run would start.

use super::Plan;
use super::invocation::{Invocation, quoted};
use super::pending::PendingTask;
use crate::Error;

impl Plan {
    /// The commands that [`Plan::run`] would start, given what is stored, as a shell would need
    /// them. Nothing is written.
    pub fn commands(&self) -> Result<String, Error> {
        let work = self.pending_work()?;
        let mut lines = Vec::new();
        let mut dir = None;
        let mut built = &[][..];
        let mut count = 0;
        let mut list = |comment: String, commands: &[Invocation]| {
            lines.push(format!("# {comment}"));
            for command in commands {
                if dir.as_ref() != Some(&command.dir) {
                    lines.push(format!("cd {}", quoted(command.dir.as_str())));
                    dir = Some(command.dir.clone());
                }
                lines.push(command.to_string());
            }
        };
        for (entry, tasks) in &work.entries {
            for build in &entry.builds {
                if !built.contains(build) {
                    list(format!("build {}", build.name()), &build.commands);
                }
            }
            built = &entry.builds;
            for PendingTask { task, trials, .. } in tasks {
                let name = entry.name(task);
                let trials = trials.len();
                let comment = format!("{name}: {trials} trial(s) of at most {} s", entry.timeout);
                list(comment, &[&task.commands[..], &task.checker].concat());
                count += trials;
            }
        }
        let stored = work.stored;
        lines.push(format!(
            "# {count} trial(s) to make, {stored} stored before"
        ));
        let printable = lines.iter().map(|line| line.replace(char::is_control, " "));
        Ok(printable.collect::<Vec<_>>().join("\n"))
    }
}
