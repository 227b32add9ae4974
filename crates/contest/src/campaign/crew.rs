//! Making and measuring given runs of a campaign, side by side on this machine.

use std::collections::HashMap;
use std::fs;
use std::num::NonZeroUsize;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{Entrant, Seating, Source, Task, Turn};
use tiltyard_files::At;

use crate::Staging;
use crate::aside::ASIDE;
use crate::campaign::Options;
use crate::campaign::agenda::Cell;
use crate::campaign::contestant::{Contestant, Means};
use crate::campaign::field::Field;
use crate::campaign::labs::Labs;
use crate::campaign::slurm::{self, Courier};
use crate::compute::{Entry, Origin, Piece, measure_all};
use crate::generate::{Seeds, surprise, warnings};
use crate::progress::admit;
use crate::results::{COMPUTED, GENERATED, METRICS, Results, Run};
use crate::{Error, Event, Progress};

/// For runs in the making, and one copy of the jars that they share.
pub(super) const WORK: &str = ".work";

/// What its rivals must not read, should it lie in a folder that they may.
fn own_folder(contestant: &Contestant<'_>) -> Option<Utf8PathBuf> {
    match &contestant.means {
        Means::Driver(tool) => Some(tool.dir.clone()),
        // There may be a folder for each of thousands of runs.
        Means::Existing(existing) => {
            let mut around = existing.folders.values().next()?.ancestors();
            let holds_all =
                |dir: &&Utf8Path| existing.folders.values().all(|it| it.starts_with(dir));
            around.find(holds_all).map(Utf8Path::to_owned)
        }
    }
}

pub(super) struct Crew<'a> {
    field: &'a Field<'a>,
    out: &'a Utf8Path,
    /// If runs are made on another disk than that of `out`.
    courier: Option<&'a Courier>,
    /// Must pass before the courier is given anything.
    pub(super) vet: &'a (dyn Fn() -> Result<(), Error> + Sync),
    /// Where they are made, by the tool's place and the budget.
    results: HashMap<(usize, u32), Results>,
    work: Utf8PathBuf,
    /// By the tool's place, for those that run.
    entrants: HashMap<usize, Entrant<'a>>,
    seating: Seating,
    seeds: Seeds,
    jobs: [NonZeroUsize; 2],
    progress: Progress<'a>,
}

impl<'a> Crew<'a> {
    /// Makes the folders ready, and the tools in the places that are `unfinished`.
    pub(super) fn muster(
        field: &'a Field<'a>,
        out: &'a Utf8Path,
        courier: Option<&'a Courier>,
        options: &Options,
        unfinished: &[usize],
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let desk = courier.map_or(out, |courier| &courier.desk);
        let jobs = field.jobs(options);
        let terms = &field.campaign.terms;
        let work = desk.join(WORK);
        let seating = Seating::new(
            jobs[0],
            terms.cores,
            options.oversubscribe || unfinished.is_empty(),
        )?;
        let mut results = HashMap::new();
        let mut hidden = Vec::new();
        for (place, Contestant { tool, .. }) in field.contestants.iter().enumerate() {
            for &budget in &field.campaign.budgets {
                let [home, own] = [out, desk].map(|root| Results::within(root, &tool.name, budget));
                fs::create_dir_all(&home.dir).at(&home.dir)?;
                hidden.push(home.dir);
                results.insert((place, budget), own);
            }
        }
        for dir in results.values().map(|results| &results.dir).chain([&work]) {
            fs::create_dir_all(dir).at(dir)?;
            Staging::sweep(dir)?;
        }
        if !options.redo.is_empty() {
            fs::create_dir_all(out.join(ASIDE)).at(out)?;
        }
        hidden.extend([ASIDE, slurm::FOLDER].map(|name| out.join(name)));
        if courier.is_some() {
            fs::create_dir_all(out.join(WORK)).at(out)?;
            hidden.push(out.join(WORK));
            hidden.extend(results.values().map(|results| results.dir.clone()));
        }
        hidden.extend(field.contestants.iter().filter_map(own_folder));
        let mut entrants = HashMap::new();
        for &place in unfinished {
            if let Some(tool) = field.contestants[place].driven() {
                let entrant = Entrant::open_away(tool, &work, &out.join(WORK), progress)?;
                entrants.insert(place, entrant.hiding(&hidden));
            }
        }
        if !entrants.is_empty() {
            warnings::about_benchmarks(
                field.classes.iter().map(|class| &class.benchmark),
                progress,
            );
            warnings::about_load(progress);
            warnings::about_machine(terms, jobs[0].get(), desk, progress);
        }
        Ok(Self {
            field,
            out,
            courier,
            vet: &|| Ok(()),
            results,
            work,
            entrants,
            seating,
            seeds: Seeds::new(field.campaign.seed),
            jobs,
            progress,
        })
    }

    /// Begins the runs of one stage in their order. Mutants that their tools see must be shown.
    pub(super) fn generate(&self, cells: &[Cell], labs: &Labs<'_>) -> Result<(), Error> {
        let tool = |batch: &Vec<Cell>| {
            let tool = self.field.contestants[batch[0].tool].tool;
            (tool.name.as_str(), &tool.terms)
        };
        let make = |batch: &Vec<Cell>, gpus: &[String]| self.make(batch, gpus, labs);
        admit(&self.field.processes(cells), self.jobs[0], tool, make).map(drop)
    }

    /// Their classes must be prepared. Returns how many could not be measured.
    pub(super) fn measure(&self, cells: &[Cell], labs: &Labs<'_>) -> Result<usize, Error> {
        let entry = |cell: &Cell| {
            let run = self.run(cell);
            fs::create_dir_all(&run.dir).at(&run.dir)?;
            Ok(Entry {
                origin: Origin::of(
                    &self.home(cell),
                    &self.field.classes[cell.class].benchmark,
                    &|name| self.field.executor(name),
                )?,
                run,
            })
        };
        let entries = cells.iter().map(entry).collect::<Result<Vec<_>, Error>>()?;
        let pieces = cells.iter().zip(&entries).filter_map(|(cell, entry)| {
            let jdk = &self.field.contestants[cell.tool].jdk;
            Some(Piece {
                label: self.label("measuring", cell),
                results: &self.results[&(cell.tool, cell.budget)],
                lab: labs.lab(jdk),
                target: labs.target(jdk, cell.class)?,
                suite: entry.origin.suite(&self.home(cell), &[]),
                is_given: false,
                entry,
            })
        });
        let pieces = Vec::from_iter(pieces);
        let Some(courier) = self.courier else {
            return measure_all(&pieces, self.jobs[1], self.progress);
        };
        // One by one, so that a job that is stopped loses little.
        let labelled = cells
            .iter()
            .map(|cell| (self.label("measuring", cell), cell));
        let failure = OnceLock::new();
        let labelled = HashMap::<_, _>::from_iter(labelled);
        let began = Mutex::new(Instant::now());
        let unmeasured = measure_all(&pieces, self.jobs[1], &|event| {
            // A job measures one suite at a time.
            let mut began = began.lock().unwrap_or_else(PoisonError::into_inner);
            if let Event::Started(_) = event {
                *began = Instant::now();
            } else if let Event::Finished(label, _) = event
                && let Some(cell) = labelled.get(label)
            {
                let [from, to] = [self.run(cell), self.home(cell)].map(|run| run.dir.join(METRICS));
                let send = |()| courier.send(&from, &to, COMPUTED, Some(*began));
                if let Err(error) = (self.vet)().and_then(send) {
                    failure.get_or_init(|| error);
                }
            }
            (self.progress)(event);
        })?;
        failure.into_inner().map_or(Ok(unmeasured), Err)
    }

    fn make(&self, batch: &[Cell], gpus: &[String], labs: &Labs<'_>) -> Result<(), Error> {
        let progress = self.progress;
        let first = &batch[0];
        let classes = &self.field.classes;
        let contestant = &self.field.contestants[first.tool];
        let label = self.label("generating", first);
        let cores = self.seating.seat(progress)?;
        progress(Event::Started(&label));
        if let Means::Existing(existing) = &contestant.means {
            let class = &classes[first.class];
            let terms = &contestant.tool.terms;
            cores.confine(|| {
                existing.enter(class, first.budget, &self.run(first), terms, &self.work)
            })?;
            self.send(first)?;
            progress(Event::Finished(&label, None));
            return Ok(());
        }
        let mut tasks = Vec::from_iter(batch.iter().map(|cell| {
            let subject = classes[cell.class].benchmark.for_tool();
            Task::new(
                subject,
                self.run(cell).dir,
                self.seeds.unused(&self.home(cell)),
            )
        }));
        // A tool that is handed anything has one class at a time.
        let staging = contestant
            .own_tests
            .as_ref()
            .map(|_| Staging::new(&self.work))
            .transpose()?;
        tasks[0].mutants = labs.mutants(first.tool, first.class);
        tasks[0].given = match (&staging, self.field.source(contestant)) {
            (Some(staging), _) => {
                cores.confine(|| contestant.own_tests(&classes[first.class], staging))?
            }
            (None, source) => source.map(|tool| {
                Source::new(
                    &self.field.contestants[tool].tool.name,
                    &self.home(&Cell { tool, ..*first }).dir,
                )
            }),
        };
        let mut turn = Turn::new(first.budget, &cores);
        turn.gpus = gpus;
        turn.progress = progress;
        let records = self.entrants[&first.tool].run(&tasks, turn)?;
        for (cell, record) in batch.iter().zip(records) {
            if self.courier.is_some() && record.harness_absent_ms.is_some() {
                let problem = "the job was suspended during each attempt at it, so it is not kept; name a `partition` in [slurm] that suspends no jobs";
                return Err(Error::input(self.home(cell).dir, problem));
            }
            self.send(cell)?;
            progress(Event::Finished(
                &self.label("generating", cell),
                surprise(&record, &self.home(cell).dir).as_deref(),
            ));
        }
        Ok(())
    }

    fn send(&self, cell: &Cell) -> Result<(), Error> {
        let send = |courier: &Courier| {
            (self.vet)()?;
            courier.send(&self.run(cell).dir, &self.home(cell).dir, GENERATED, None)
        };
        self.courier.map_or(Ok(()), send)
    }

    /// Where a run is kept.
    fn home(&self, cell: &Cell) -> Run {
        self.field.run(self.out, cell)
    }

    /// Where it is made.
    fn run(&self, cell: &Cell) -> Run {
        self.results[&(cell.tool, cell.budget)]
            .run(&self.field.classes[cell.class].benchmark.id, cell.number)
    }

    fn label(&self, verb: &str, cell: &Cell) -> String {
        format!(
            "{verb} {}/{}s/{}",
            self.field.contestants[cell.tool].tool.name,
            cell.budget,
            self.run(cell).name()
        )
    }
}
