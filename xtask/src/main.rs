//! Benchmarks and checks for those who work on Tiltyard: `cargo xtask --help`.
#![expect(clippy::print_stdout, reason = "this is a terminal program")]

mod bench;
mod boundaries;
mod differ;
mod scale;
mod slurm;
mod stress;
mod timed;
mod tools;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Times Tiltyard and the stock pipeline on the same suites
    Bench(bench::Arguments),
    /// Times ever larger suites and folders
    Scale(scale::Arguments),
    /// Compares the fast engine with the reference engine on seeded classes and suites
    Differ(differ::Arguments),
    /// Forks JVMs many times on a busy machine
    Stress(stress::Arguments),
    /// Checks that no crate knows what it must not; the tests do so too
    Boundaries,
    /// Runs a command beside a real Slurm cluster of two nodes, which ends with it
    Slurm(slurm::Arguments),
    #[command(hide = true)]
    Measure(timed::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Scale(arguments) => scale::run(&arguments),
        Task::Differ(arguments) => differ::run(&arguments),
        Task::Stress(arguments) => stress::run(&arguments),
        Task::Boundaries => boundaries::run(),
        Task::Slurm(arguments) => slurm::run(&arguments),
        Task::Measure(arguments) => timed::serve(&arguments),
    }
}
