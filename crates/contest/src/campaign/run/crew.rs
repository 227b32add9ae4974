//! Making and measuring given runs of a campaign, side by side on this machine.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::{Entrant, Seating, Source, Turn};

use crate::Staging;
use crate::campaign::agenda::Cell;
use crate::campaign::contestant::{Contestant, Means};
use crate::campaign::field::Field;
use crate::campaign::labs::Labs;
use crate::campaign::{Options, redo};
use crate::compute::{Entry, Origin, Piece, measure_all};
use crate::error::At;
use crate::generate::{surprise, task, warnings};
use crate::progress::admit;
use crate::results::{Results, Run};
use crate::{Error, Event, Progress};

/// For runs in the making, and one copy of the jars that they share.
const WORK: &str = ".work";

pub(super) struct Crew<'a> {
    field: &'a Field<'a>,
    /// By the tool's place and the budget.
    results: BTreeMap<(usize, u32), Results>,
    work: Utf8PathBuf,
    /// By the tool's place, for those that run.
    entrants: HashMap<usize, Entrant<'a>>,
    seating: Seating,
    jobs: [NonZeroUsize; 2],
    progress: Progress<'a>,
}

impl<'a> Crew<'a> {
    /// Makes the folders ready, and the tools in the places that are `unfinished`.
    pub(super) fn muster(
        field: &'a Field<'a>,
        out: &Utf8Path,
        options: &Options,
        unfinished: &[usize],
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let (jobs, terms, work) = (field.jobs(options), &field.campaign.terms, out.join(WORK));
        let seating = Seating::new(
            jobs[0],
            terms.cores,
            options.oversubscribe || unfinished.is_empty(),
        )?;
        let mut results = BTreeMap::new();
        for (place, Contestant { tool, .. }) in field.contestants.iter().enumerate() {
            for &budget in &field.campaign.budgets {
                results.insert((place, budget), Results::within(out, &tool.name, budget));
            }
        }
        let mut hidden = Vec::from_iter(results.values().map(|results| results.dir.clone()));
        for dir in hidden.iter().chain([&work]) {
            fs::create_dir_all(dir).at(dir)?;
            Staging::sweep(dir)?;
        }
        if !options.redo.is_empty() {
            fs::create_dir_all(out.join(redo::ASIDE)).at(out)?;
        }
        hidden.push(out.join(redo::ASIDE));
        let mut entrants = HashMap::new();
        for &place in unfinished {
            if let Some(tool) = field.contestants[place].driven() {
                entrants.insert(place, Entrant::open(tool, &work, progress)?.hiding(&hidden));
            }
        }
        if !entrants.is_empty() {
            warnings::about_benchmarks(
                field.classes.iter().map(|class| &class.benchmark),
                progress,
            );
            warnings::about_load(progress);
            warnings::about_machine(terms, jobs[0].get(), out, progress);
        }
        Ok(Self {
            field,
            results,
            work,
            entrants,
            seating,
            jobs,
            progress,
        })
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &Results> {
        self.results.values()
    }

    /// Begins the runs of one stage in their order. Mutants that their tools see must be shown.
    pub(super) fn generate(&self, cells: &[Cell], labs: &Labs<'_>) -> Result<(), Error> {
        let tool = |batch: &Vec<Cell>| {
            let tool = self.field.contestants[batch[0].tool].tool;
            (tool.name.as_str(), &tool.terms)
        };
        let make = |batch: &Vec<Cell>, gpus: &[String]| self.make(batch, gpus, labs);
        admit(&self.batches(cells), self.jobs[0], tool, make).map(drop)
    }

    /// Their classes must be prepared. Returns how many could not be measured.
    pub(super) fn measure(&self, cells: &[Cell], labs: &Labs<'_>) -> Result<usize, Error> {
        let entry = |cell: &Cell| {
            let run = self.run(cell);
            Ok(Entry {
                origin: Origin::of(&run, &self.field.classes[cell.class].benchmark, &|name| {
                    self.field.executor(name)
                })?,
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
                suite: entry.origin.suite(&entry.run, &[]),
                is_given: false,
                entry,
            })
        });
        measure_all(&Vec::from_iter(pieces), self.jobs[1], self.progress)
    }

    /// The runs that one process makes, at the place of the first of them.
    fn batches(&self, cells: &[Cell]) -> Vec<Vec<Cell>> {
        let (mut batches, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
        for &cell in cells {
            let benchmark = &self.field.classes[cell.class].benchmark;
            let shared = (
                Cell { class: 0, ..cell },
                &benchmark.src,
                &benchmark.bin,
                &benchmark.classpath,
            );
            let shares = self.field.contestants[cell.tool].tool.terms.multi_class;
            let place = shares.then(|| *places.entry(shared).or_insert(batches.len()));
            match place.and_then(|place| batches.get_mut(place)) {
                Some(batch) => batch.push(cell),
                None => batches.push(vec![cell]),
            }
        }
        batches
    }

    fn make(&self, batch: &[Cell], gpus: &[String], labs: &Labs<'_>) -> Result<(), Error> {
        let (progress, first, classes) = (self.progress, &batch[0], &self.field.classes);
        let (contestant, label) = (
            &self.field.contestants[first.tool],
            self.label("generating", first),
        );
        let cores = self.seating.seat(progress)?;
        progress(Event::Started(&label));
        if let Means::Existing(existing) = &contestant.means {
            let (class, network) = (&classes[first.class], contestant.tool.terms.network);
            cores.confine(|| {
                existing.enter(class, first.budget, &self.run(first), network, &self.work)
            })?;
            progress(Event::Finished(&label, None));
            return Ok(());
        }
        let mut tasks = Vec::from_iter(batch.iter().map(|cell| {
            task(
                self.field.campaign.seed,
                &classes[cell.class].benchmark,
                &self.run(cell),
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
                    &self.run(&Cell { tool, ..*first }).dir,
                )
            }),
        };
        let mut turn = Turn::new(first.budget, &cores);
        (turn.gpus, turn.progress) = (gpus, progress);
        let records = self.entrants[&first.tool].run(&tasks, turn)?;
        for ((cell, task), record) in batch.iter().zip(&tasks).zip(records) {
            progress(Event::Finished(
                &self.label("generating", cell),
                surprise(&record, &task.run).as_deref(),
            ));
        }
        Ok(())
    }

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
