//! The commands that a run would start.

use super::Plan;
use super::invocation::{Invocation, quoted};
use crate::Error;

impl Plan {
    /// The commands that [`Plan::run`] would start, given what is stored, as a shell would need
    /// them. Nothing is written.
    pub fn commands(&self) -> Result<String, Error> {
        let agenda = self.agenda()?;
        let (mut lines, mut dir, mut built, mut count) = (Vec::new(), None, &[][..], 0);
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
        for (entry, open) in &agenda.entries {
            for build in &entry.builds {
                if !built.contains(build) {
                    list(format!("build {}", build.name()), &build.commands);
                }
            }
            built = &entry.builds;
            for open in open {
                let (task, trials) = (open.task, open.trials.len());
                let comment = format!(
                    "{}: {trials} trial(s) of at most {} s",
                    entry.name(task),
                    entry.timeout
                );
                list(comment, &[&task.commands[..], &task.checker].concat());
                count += trials;
            }
        }
        lines.push(format!(
            "# {count} trial(s) to make, {} stored before",
            agenda.stored
        ));
        let printable = lines.iter().map(|line| line.replace(char::is_control, " "));
        Ok(printable.collect::<Vec<_>>().join("\n"))
    }
}
