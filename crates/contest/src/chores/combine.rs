//! The union of several tools' suites, as the runs of one more tool.

mod provenance;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::At;
use tiltyard_jvm::{Jdk, declared_types};

use self::provenance::Provenance;
use crate::Error;
use crate::Staging;
use crate::benchmarks::{Benchmarks, is_safe_id, nearest};
use crate::generate::{Assembly, Generation, Sources, sources};
use crate::results::{Results, Run, TESTS};
use crate::{Event, Progress, Summary, aside, merge};

const NAME: &str = "combined";

/// Fills `results_combined_BUDGET` in `dir`, and returns it. The tools' results folders are in `dir`
/// or in a folder of it. Only runs that all the tools have are combined.
///
/// `for_juges` is called if there are runs that JUGE made, whose tools must be asked for their
/// class paths.
pub fn combine<E: From<Error>>(
    dir: &Utf8Path,
    budget: u32,
    tools: &[String],
    for_juges: impl FnOnce() -> Result<(Benchmarks, Jdk), E>,
    progress: Progress<'_>,
) -> Result<(Utf8PathBuf, Summary), E> {
    let mut tools = Vec::from_iter(tools.iter().map(String::as_str));
    tools.sort_unstable();
    tools.dedup();
    let real = dir.canonicalize_utf8().at(dir).map_err(Error::File)?;
    let mut shared: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut stored = Vec::new();
    for &tool in &tools {
        let results = find(&real, tool, budget)?;
        let is_one_suite = merge::is_one_suite(&results);
        for run in merge::samples(&results)?
            .into_iter()
            .filter(Run::is_generated)
        {
            let class = Generation::read(&run.dir)
                .map_err(Error::from)?
                .map(|record| record.class);
            let parts = shared
                .entry((run.number, run.benchmark.clone()))
                .or_default();
            let part = Part { tool, run, class };
            if is_one_suite { &mut stored } else { parts }.push(part);
        }
    }
    // A stored suite joins every run of the other tools.
    for ((_, benchmark), parts) in &mut shared {
        parts.extend(
            stored
                .iter()
                .filter(|part| part.run.benchmark == *benchmark)
                .cloned(),
        );
        parts.sort_by_key(|part| part.tool);
    }
    let (whole, partial): (Vec<_>, Vec<_>) = shared
        .into_iter()
        .partition(|(_, parts)| parts.len() == tools.len());
    if whole.is_empty() {
        return Err(Error::input(
            dir,
            "the tools have no finished run in common; generate the same runs with each",
        )
        .into());
    }
    if let Some(((number, benchmark), _)) = partial.first() {
        let count = partial.len();
        progress(Event::Warning(&format!(
            "left out {count} run(s) that some tool lacks, such as {benchmark}_{number}"
        )));
    }
    let any_of_juges = whole
        .iter()
        .flat_map(|(_, parts)| parts)
        .any(|part| part.class.is_none());
    let juges = any_of_juges.then(for_juges).transpose()?;
    let results = Results::within(&real, NAME, budget);
    let mut summary = Summary::default();
    fs::create_dir_all(&results.dir)
        .at(&results.dir)
        .map_err(Error::File)?;
    Staging::sweep(&results.dir).map_err(Error::from)?;
    let origin = format!("the union of {}", tools.join(", "));
    let wanted = whole
        .iter()
        .map(|(key, parts)| Ok((key.clone(), Provenance::of(parts)?)));
    let wanted = wanted.collect::<Result<BTreeMap<_, _>, Error>>()?;
    provenance::set_aside_outdated(&results, &wanted, progress)?;
    for (((number, benchmark), parts), provenance) in whole.into_iter().zip(wanted.values()) {
        let run = results.run(&benchmark, number);
        if tiltyard_supervisor::interrupted() {
            return Err(Error::Interrupted.into());
        } else if !run.is_generated() {
            aside::make_room(&[&run.dir], &results.dir, progress)?;
            unite(&parts, &origin, juges.as_ref(), &results.dir)?.publish(&run)?;
            provenance.write(&run.dir)?;
            summary.finished += 1;
        } else if Generation::read(&run.dir)
            .map_err(Error::from)?
            .is_some_and(|record| record.detail.as_ref() == Some(&origin))
        {
            summary.skipped += 1;
        } else {
            return Err(Error::input(
                &run.dir,
                format!("it is not {origin}; move its results folder away"),
            )
            .into());
        }
    }
    Ok((Results::within(dir, NAME, budget).dir, summary))
}

/// One tool's run.
#[derive(Clone)]
struct Part<'a> {
    tool: &'a str,
    run: Run,
    /// Unknown if JUGE made it.
    class: Option<String>,
}

fn unite(
    parts: &[Part<'_>],
    origin: &str,
    juges: Option<&(Benchmarks, Jdk)>,
    work: &Utf8Path,
) -> Result<Assembly, Error> {
    let listed = juges
        .map(|(benchmarks, _)| benchmarks.get(&parts[0].run.benchmark))
        .transpose()?;
    let class = listed
        .map(|benchmark| benchmark.class.as_str())
        .or(parts[0].class.as_deref());
    let mut assembly = Assembly::new(work, class.unwrap_or_default(), origin.into())?;
    let mut taken = HashSet::new();
    for Part { tool, run, .. } in parts {
        let tests = run.dir.join(TESTS);
        // JUGE keeps links as the tool left them.
        if run.dir.join("temp").is_symlink() || tests.is_symlink() {
            continue;
        }
        assembly.add_sources(tool, &keep_apart(sources(&tests)?, tool, &mut taken))?;
        assembly.add_resources(&tests)?;
        if let (false, Some((benchmark, (_, jdk)))) = (assembly.adopt(&tests)?, listed.zip(juges)) {
            let folder = run.dir.ancestors().nth(2).unwrap_or(work);
            crate::generate::check_runtool(folder)?;
            super::ask(&mut assembly, folder, benchmark, jdk, work)?;
        }
    }
    Ok(assembly)
}

fn find(dir: &Utf8Path, tool: &str, budget: u32) -> Result<Results, Error> {
    if !is_safe_id(tool) || tool == NAME {
        return Err(Error::ToolName(tool.escape_debug().to_string()));
    }
    let folders = |dir: &Utf8Path| {
        let entries = dir.read_dir_utf8().into_iter().flatten().flatten();
        Vec::from_iter(
            entries
                .map(camino::Utf8DirEntry::into_path)
                .filter(|path| path.is_dir()),
        )
    };
    let near = folders(dir)
        .into_iter()
        .flat_map(|path| match Results::at(&path) {
            Some(_) => vec![path],
            None => folders(&path),
        });
    let mut all = Vec::from_iter(near.filter_map(|path| Results::at(&path)));
    all.sort_by(|a, b| a.dir.cmp(&b.dir));
    let wanted = Results::within(dir, tool, budget).name();
    let names = Vec::from_iter(all.iter().map(Results::name));
    all.retain(|results| results.name() == wanted);
    let problem = match &all[..] {
        [only] => return Ok(only.clone()),
        [one, other, ..] => format!("both {} and {} are here; move one away", one.dir, other.dir),
        [] => match nearest(&wanted, names.iter().map(String::as_str)) {
            "" => "there is no results folder here or in a folder of it; run this where the tools' folders are".into(),
            name => format!("there is no {wanted} here or in a folder of it; the nearest is {name}"),
        },
    };
    Err(Error::input(dir, problem))
}

/// Gives a suite's classes whose names are `taken` the tool's name as a prefix, wherever the suite
/// names them. A prefix keeps the endings that pair a test with its scaffolding.
fn keep_apart(suite: Sources, tool: &str, taken: &mut HashSet<String>) -> Sources {
    let declared = Vec::from_iter(
        suite
            .values()
            .flat_map(|bytes| declared_types(&String::from_utf8_lossy(bytes))),
    );
    let split = |name: &'_ str| name.rfind('.').map_or(0, |dot| dot + 1);
    let clashing: HashSet<_> = declared
        .iter()
        .filter(|name| taken.contains(*name))
        .map(|name| &name[split(name)..])
        .collect();
    let renamed = |prefix: &str, name: &str| match name.split_at(split(name)) {
        (package, simple) if clashing.contains(simple) => format!("{package}{prefix}{simple}"),
        _ => name.to_owned(),
    };
    let mut prefix = format!(
        "From_{}_",
        tool.replace(|c: char| !c.is_alphanumeric(), "_")
    );
    while declared
        .iter()
        .map(|name| (name, renamed(&prefix, name)))
        .any(|(old, new)| *old != new && (taken.contains(&new) || declared.contains(&new)))
    {
        prefix.push('_');
    }
    taken.extend(declared.iter().map(|name| renamed(&prefix, name)));
    let names: HashMap<_, _> = clashing
        .iter()
        .map(|name| (name.as_bytes(), format!("{prefix}{name}")))
        .collect();
    let is_letter =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii();
    let rewrite = |(path, bytes): (Utf8PathBuf, Vec<u8>)| {
        let words = bytes.chunk_by(|a, b| is_letter(a) == is_letter(b));
        let text = words
            .flat_map(|word| names.get(word).map_or(word, String::as_bytes))
            .copied()
            .collect();
        let name = names.get(path.file_stem().unwrap_or_default().as_bytes());
        (
            name.map_or(path.clone(), |name| {
                path.with_file_name(format!("{name}.java"))
            }),
            text,
        )
    };
    suite.into_iter().map(rewrite).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_clashing_names_change_and_their_uses_follow() {
        let suite = || {
            let files = [
                (
                    "p/T.java",
                    "package p; class T extends Base { TT t; } class Aid {}",
                ),
                ("p/Base.java", "package p; class Base { Aid a = T.aid; }"),
            ];
            Sources::from(files.map(|(path, text)| (path.into(), text.into())))
        };
        let mut taken = HashSet::from(["p.T", "p.Aid", "q.Base", "p.From_a_b_T"].map(String::from));
        let apart = keep_apart(suite(), "a-b", &mut taken);
        let text = |path: &str| String::from_utf8_lossy(&apart[Utf8Path::new(path)]).into_owned();
        assert_eq!(
            text("p/From_a_b__T.java"),
            "package p; class From_a_b__T extends Base { TT t; } class From_a_b__Aid {}"
        );
        assert_eq!(
            text("p/Base.java"),
            "package p; class Base { From_a_b__Aid a = From_a_b__T.aid; }"
        );
        assert_eq!(keep_apart(suite(), "c", &mut HashSet::new()), suite());
    }
}
