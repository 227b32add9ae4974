//! A class's mutants as files, for a tool that asks to see them.

use std::fs;

use camino::Utf8Path;
use tiltyard_files::{At, cell};
use tiltyard_jvm::{Measurer, Target};

use crate::Error;

/// Fills the folder `dir` with `mutants.csv`, and a class path entry for each mutant, named by its id.
pub fn write_mutants(measurer: &Measurer, target: &Target, dir: &Utf8Path) -> Result<(), Error> {
    let list = dir.join("mutants.csv");
    let mut table = csv::Writer::from_path(&list).at(&list)?;
    let header = ["id", "method", "line", "operator", "description", "file"];
    table.write_record(header).at(&list)?;
    for (place, mutant) in target.mutants().iter().enumerate() {
        let (class, bytes) = measurer.mutated(target, place)?;
        let name = format!("{}/{}.class", mutant.id, class.replace('.', "/"));
        let file = dir.join(&name);
        fs::create_dir_all(file.with_file_name("")).at(&file)?;
        fs::write(&file, bytes).at(&file)?;
        let id = mutant.id.to_string();
        let line = mutant.line.to_string();
        let row = [
            id.as_str(),
            &cell::guard(&mutant.method),
            &line,
            &mutant.operator,
            &cell::guard(&mutant.description),
            &name,
        ];
        table.write_record(row).at(&list)?;
    }
    Ok(table.flush().at(&list)?)
}
