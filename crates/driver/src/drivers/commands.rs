//! The driver whose operations are command lines.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde::de::IgnoredAny;
use strum::{IntoStaticStr, VariantArray};
use tiltyard_results::layout::{DATA, TESTS};
use tiltyard_supervisor::programs::{is_executable, paths_in};

use crate::template::join_classpath;
use crate::{Batch, Driver, Error, Job, Template, Tool, Verdict};

/// What a command stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Operation {
    /// [`Driver::installed`]: it exits with 0.
    Installed,
    /// [`Driver::generate`].
    Generate,
    /// [`Driver::tests`]: it prints a name on each line, or Muteria's JSON.
    List,
    /// [`Driver::prepare`].
    Prepare,
    /// [`Driver::execute`], with the exit statuses of [`crate::Ran::verdict`].
    Execute,
    /// [`Driver::restore`].
    Restore,
}

impl Operation {
    /// Its key in a campaign file.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The placeholders that its command may have.
    pub fn placeholders(self) -> Vec<&'static str> {
        let common = "class name package classpath out data dir here";
        let own = match self {
            Self::Installed => return vec!["dir", "here"],
            Self::Generate => "src bin budget seed given given_classpath mutants description",
            Self::Execute => "work test",
            Self::List | Self::Prepare | Self::Restore => "work",
        };
        common.split(' ').chain(own.split(' ')).collect()
    }
}

/// A generator that is operated through command lines. What they print is kept in the run's
/// `log_detailed.txt`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Commands {
    /// The commands that it has. With [`Operation::Execute`] its tests need not be JUnit.
    pub templates: BTreeMap<Operation, Template>,
    /// The absolute path that `{here}` stands for.
    pub here: Utf8PathBuf,
    /// What its tests need beside the subject and JUnit.
    pub classpath: Vec<Utf8PathBuf>,
}

impl Commands {
    /// A driver with the one command that is mandatory.
    pub fn new(generate: Template, here: &Utf8Path) -> Self {
        Self {
            templates: [(Operation::Generate, generate)].into(),
            here: here.components().collect(),
            classpath: Vec::new(),
        }
    }

    /// A command's words outside a run, where only the folders are known.
    fn outside_run(&self, template: &Template, dir: &str) -> Vec<String> {
        template.fill(|name| match name {
            "here" => self.here.to_string(),
            "dir" => dir.into(),
            other => format!("{{{other}}}"),
        })
    }

    /// The placeholders that a run and a batch have in common.
    fn value(&self, name: &str, class: &str, classpath: &[Utf8PathBuf]) -> String {
        let (package, simple) = class.rsplit_once('.').unwrap_or(("", class));
        match name {
            "class" => class.into(),
            "name" => simple.into(),
            "package" => package.into(),
            "classpath" => join_classpath(classpath),
            "here" => self.here.to_string(),
            _ => String::new(),
        }
    }

    fn words(&self, operation: Operation, batch: &Batch<'_>, test: &str) -> Option<Vec<String>> {
        Some(self.templates.get(&operation)?.fill(|name| match name {
            "out" => batch.tests().into(),
            "data" => batch.data().into(),
            "dir" => batch.tool().dir.to_string(),
            "work" => batch.work().to_string(),
            "test" => test.into(),
            other => self.value(other, batch.class(), batch.classpath()),
        }))
    }

    fn run_operation(&self, operation: Operation, batch: &Batch<'_>) -> Result<(), Error> {
        match self.words(operation, batch, "") {
            Some(words) => batch.run(&words)?.success().map(drop),
            None => Ok(()),
        }
    }
}

impl Driver for Commands {
    fn installed(&self, tool: &Tool) -> Result<(), Error> {
        let mut missing = BTreeSet::new();
        for (operation, template) in &self.templates {
            // Behind a wrapper the generator may lie in an image.
            let is_wrapped = *operation <= Operation::Generate && !tool.settings.wrapper.is_empty();
            let program = self.outside_run(template, tool.dir.as_str()).remove(0);
            if !is_wrapped && !program.starts_with('{') {
                missing.extend(tool.find(&program).err().map(|it| it.to_string()));
            }
        }
        if !missing.is_empty() {
            return Err(Error::Tool(Vec::from_iter(missing).join("\n")));
        }
        if let Some(template) = self.templates.get(&Operation::Installed) {
            let words = self.outside_run(template, tool.dir.as_str());
            tool.probe(&words)?.success()?;
        }
        Ok(())
    }

    fn generate(&self, job: &mut Job<'_>) -> Result<(), Error> {
        self.classpath.iter().for_each(|entry| job.needs(entry));
        let subject = job.subject();
        let template = self.templates.get(&Operation::Generate);
        let template = template.ok_or_else(|| Error::tool("it has no command to generate with"))?;
        let words = template.fill(|name| match name {
            "out" => job.dir().join(TESTS).into(),
            "data" => job.dir().join(DATA).into(),
            "dir" => job.dir().to_string(),
            "src" => subject.src.to_string(),
            "bin" => subject.bin.to_string(),
            "budget" => job.budget().to_string(),
            "seed" => job.seed().to_string(),
            "given" => job.given().unwrap_or_default().into(),
            "given_classpath" => join_classpath(job.given_classpath()),
            "mutants" => job.mutants().unwrap_or_default().into(),
            "description" => job.inputs.description.clone().unwrap_or_default().into(),
            other => self.value(other, &subject.class, &subject.classpath),
        });
        let ran = job.run(&[&words[..], &job.tool().args].concat())?;
        ran.success().map(drop)
    }

    fn runs_its_tests(&self) -> bool {
        self.templates.contains_key(&Operation::Execute)
    }

    fn tests(&self, batch: &Batch<'_>) -> Result<Vec<String>, Error> {
        match self.words(Operation::List, batch, "") {
            Some(words) => names(&batch.output(&words)?),
            None => batch.files(),
        }
    }

    fn prepare(&self, batch: &Batch<'_>) -> Result<(), Error> {
        self.run_operation(Operation::Prepare, batch)
    }

    fn execute(&self, batch: &Batch<'_>, test: &str) -> Result<Verdict, Error> {
        let words = self
            .words(Operation::Execute, batch, test)
            .unwrap_or_default();
        // A test may be a program itself, and it is no failure of ours if that cannot be started.
        let is_made = |word: &String| {
            let dirs = [&batch.tests(), &batch.data(), batch.work()];
            dirs.iter().any(|dir| Utf8Path::new(word).starts_with(dir))
        };
        match batch.run(&words) {
            Err(Error::Tool(why)) if words.first().is_some_and(is_made) => Ok(Verdict::Error(why)),
            ran => Ok(ran?.verdict()),
        }
    }

    fn restore(&self, batch: &Batch<'_>) -> Result<(), Error> {
        self.run_operation(Operation::Restore, batch)
    }

    fn identity(&self) -> String {
        let all = self.templates.iter();
        let deciding = all.filter(|(operation, _)| **operation != Operation::Installed);
        let lines = deciding.map(|(operation, line)| format!("{}: {line}", operation.name()));
        Vec::from_iter(lines).join("; ")
    }

    fn programs(&self) -> Vec<String> {
        let words = Vec::from_iter(self.templates.values().flat_map(Template::words));
        // A word may be a whole script for a shell.
        let parts = words
            .iter()
            .flat_map(|word| paths_in(word).chain([word.as_ref()]));
        let named = parts.filter(|part| part.is_relative() || is_executable(part));
        let fill = |part: &Utf8Path| {
            let part = part.as_str().replace("{dir}", ".");
            part.replace("{here}", self.here.as_str())
        };
        let mut programs = Vec::from_iter(named.map(fill));
        // Of `{here}/prompts/{name}`, any entry of that folder may be meant.
        for program in &mut programs {
            let start = program
                .split_once('{')
                .and_then(|(start, _)| start.rsplit_once('/'));
            if let Some((folder, _)) = start.filter(|(folder, _)| self.here != *folder) {
                *program = folder.into();
            }
        }
        programs
    }

    fn paths(&self) -> Vec<Utf8PathBuf> {
        // What these hold changes by itself.
        const VIRTUAL: [&str; 3] = ["/proc", "/sys", "/dev"];
        let is_real = |path: &&Utf8Path| {
            path.is_absolute() && path.exists() && !VIRTUAL.iter().any(|top| path.starts_with(top))
        };
        let templates = self.templates.values();
        let mut paths = self.classpath.clone();
        for word in templates.flat_map(|template| self.outside_run(template, "{dir}")) {
            // As in --config=/a and -cp /b:/c.
            let named = word.split(['=', ':']).chain([word.as_str()]);
            paths.extend(named.map(Utf8Path::new).filter(is_real).map(Into::into));
        }
        paths
    }
}

/// The names in what a `list` command printed.
fn names(printed: &str) -> Result<Vec<String>, Error> {
    #[derive(Deserialize)]
    struct MuteriaList {
        #[serde(rename = "DATA")]
        data: BTreeMap<String, IgnoredAny>,
    }
    let printed = printed.trim_start_matches('\u{feff}').trim();
    if printed.starts_with('{') {
        let info: MuteriaList = serde_json::from_str(printed).map_err(|cause| {
            Error::Tool(format!(
                "its list is not {{\"DATA\": {{NAME: {{}}}}}}: {cause}"
            ))
        })?;
        return Ok(info.data.into_keys().collect());
    }
    let lines = printed.split(['\n', '\r']).map(str::trim);
    Ok(lines
        .filter(|line| !line.is_empty())
        .map(String::from)
        .collect())
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn tests_are_listed_by_line_or_as_muterias_json() {
        assert_eq!(names("\u{feff}a b\r\n\r\n c:d \n").unwrap(), ["a b", "c:d"]);
        let info = r#"{"DATA": {"t1": {"generation_time": 3}, "t0": {}}, "SUMMARY": null}"#;
        assert_eq!(names(info).unwrap(), ["t0", "t1"]);
        let said = names(r#"{"data": []}"#).unwrap_err().to_string();
        assert!(said.contains("missing field `DATA`"), "{said}");
    }
}
