//! The facts by which a later call notices that a tool has changed. Their names and hashes are
//! stored in manifests, and must stay the same in every release.

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use tiltyard_files::digest;
use tiltyard_results::facts::{self, ENV, PROGRAM, SHA256};
use tiltyard_results::{Facts, Fingerprints};

use crate::{DrivenTool, Error, Tool};

impl DrivenTool {
    /// Its settings and the hashes of its files. Where its mounts lie and how many of its runs go at
    /// a time may differ by machine, and is left out.
    pub fn facts(&self, prints: &mut Fingerprints) -> Result<Facts, Error> {
        let settings = &self.settings;
        let mut all = facts::from_object(json!({
            SHA256: prints.of_tool(&self.dir)?,
            "identity": self.driver.identity(),
            "args": self.args,
            ENV: facts::hashed_env(&settings.env),
            "secrets": settings.secrets,
            "gpus": settings.gpus,
            "wrapper": settings.wrapper,
        }));
        let mut files = self.driver.paths();
        files.retain(|path| path.is_file());
        let is_mounted = |path: &Utf8PathBuf| settings.mounts.iter().any(|it| path.starts_with(it));
        // Release 0.1.0 left mounted files out of this hash, so with any it has another name.
        let name = match files.iter().any(is_mounted) {
            true => "mounted_commands_sha256",
            false => "commands_sha256",
        };
        let hashes = files.iter().map(|path| match is_mounted(path) {
            true => Ok(prints.of_program(path)),
            false => prints.of(path),
        });
        let hashes = hashes.collect::<Result<String, _>>()?;
        let hash = (!files.is_empty()).then(|| digest::of_bytes(hashes));
        all.insert(name.into(), hash.into());
        all.extend(self.program_facts(prints));
        Ok(all)
    }
}

impl Tool {
    /// The hash of each part of its program that lies outside its folder.
    pub fn program_facts(&self, prints: &mut Fingerprints) -> Facts {
        let mut all = Facts::new();
        for (name, path) in self.programs() {
            all.insert(program_fact(&name), prints.of_program(&path).into());
        }
        for mount in self.settings.mounts.iter().filter(|it| it.exists()) {
            let real = mount.canonicalize_utf8().unwrap_or_default();
            // A folder around the tool or the campaign holds much that is no part of the program.
            if !self.dir.starts_with(&real) && !prints.holds_excluded(&real) {
                let name = format!("mount {} {SHA256}", mount.file_name().unwrap_or_default());
                // Two mounts may have the same last name.
                let earlier = all.get(&name).and_then(Value::as_str).unwrap_or_default();
                let hashes = earlier.to_owned() + &prints.of_code(mount);
                all.insert(name, hashes.into());
            }
        }
        all
    }

    /// The names of the facts of those programs that are installed where this process's `PATH` leads.
    pub fn facts_of_programs_on_path(&self) -> Vec<String> {
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&search_path);
        let folders = Vec::from_iter(folders.flat_map(|bin| [bin.with_file_name("lib"), bin]));
        let mut programs = self.programs();
        programs.retain(|_, path| folders.iter().any(|folder| path.starts_with(folder)));
        programs.keys().map(|name| program_fact(name)).collect()
    }
}

fn program_fact(name: &str) -> String {
    format!("{PROGRAM}{name} {SHA256}")
}
