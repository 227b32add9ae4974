//! Benchmarks and checks for those who work on Tiltyard: `cargo xtask --help`.
#![expect(clippy::print_stdout, reason = "this is a terminal program")]

mod bench;
mod binaries;
mod boundaries;
mod differ;
mod files;
mod java;
mod process;
mod scale;
mod slurm;
mod stress;
mod synthetic;
mod time;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Times one part of Tiltyard, with the binaries that `cargo build` has made
    #[command(subcommand)]
    Time(time::Topic),
    /// Times Tiltyard and the stock pipeline on the same suites
    Bench(bench::Arguments),
    /// Times the measuring of ever larger suites and folders
    Scale(scale::Arguments),
    /// Compares the fast engine with the reference engine on seeded classes and suites
    Differ(differ::Arguments),
    /// Forks JVMs many times on a busy machine
    Stress(stress::Arguments),
    /// Checks the crates' dependencies, import cycles, sizes and `let`s; the tests do so too
    Boundaries(boundaries::Arguments),
    /// Runs a command beside a real Slurm cluster of two nodes, which ends with it
    Slurm(slurm::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Time(topic) => time::run(&topic),
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Scale(arguments) => scale::run(&arguments),
        Task::Differ(arguments) => differ::run(&arguments),
        Task::Stress(arguments) => stress::run(&arguments),
        Task::Boundaries(arguments) => boundaries::run(&arguments),
        Task::Slurm(arguments) => slurm::run(&arguments),
    }
}
