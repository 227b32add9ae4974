//! Prints the tables of error rates in `docs/statistics.md`:
//! `cargo run --release -p tiltyard-scoring --example error_rates [CONTESTS_OF_EACH_DESIGN]`
#![expect(clippy::print_stdout, reason = "the example's result is its output")]

mod contests;

use std::error::Error;

use contests::{Counts, Design, Shape};

const BENCHMARKS: [u32; 9] = [3, 4, 5, 6, 8, 10, 20, 50, 100];
const MOST_BUDGETS: u32 = 7;
const RUNS_OF_TOOLS: [&[u32]; 3] = [&[2, 2], &[1, 2, 4], &[2; 5]];
const CONTESTS: u32 = 60;

/// In standard deviations of quality. With bell-shaped scores it is about half a point of seven.
const ADVANTAGE: f64 = 0.5;

type Results = [(Design, Counts)];

fn main() -> Result<(), Box<dyn Error>> {
    let contests = std::env::args()
        .nth(1)
        .map_or(Ok(CONTESTS), |count| count.parse())?;
    let mut results = Vec::new();
    for (design, seed) in designs().into_iter().zip(0..) {
        results.push((design, design.simulate(contests, seed)?));
    }

    let budgets = Vec::from_iter(1..=MOST_BUDGETS);
    print_table(
        &results,
        &budgets,
        |design| design.budgets,
        |count| format!("Budgets: {count}"),
    );
    print_table(
        &results,
        &Shape::ALL,
        |design| design.shape,
        |shape| format!("{shape:?}"),
    );
    print_by_tools(&results, contests)?;
    let all = total(&results, |_| true);
    println!(
        "{} of {} contests contradict themselves.",
        all.contradictory, all.contests
    );
    Ok(())
}

/// Every combination, with equal tools.
fn designs() -> Vec<Design> {
    let mut designs = Vec::new();
    for benchmarks in BENCHMARKS {
        for budgets in 1..=MOST_BUDGETS {
            for runs in RUNS_OF_TOOLS {
                designs.extend(Shape::ALL.map(|shape| Design {
                    benchmarks,
                    budgets,
                    runs,
                    shape,
                    advantage: 0.0,
                }));
            }
        }
    }
    designs
}

fn print_table<T: PartialEq>(
    results: &Results,
    columns: &[T],
    column_of: impl Fn(&Design) -> T,
    heading: impl Fn(&T) -> String,
) {
    print_headings(columns.iter().map(heading).collect());
    for benchmarks in BENCHMARKS {
        let cell =
            |column: &T| both_rates(results, benchmarks, |design| column_of(design) == *column);
        print_row(benchmarks, columns.iter().map(cell).collect());
    }
    println!();
}

/// By the number of tools, with the rank tests, and with how often a real advantage is found.
fn print_by_tools(results: &Results, contests: u32) -> Result<(), Box<dyn Error>> {
    let mut headings = Vec::from(RUNS_OF_TOOLS.map(|runs| format!("{} tools", runs.len())));
    headings.extend(["Rank tests", "Better tool found"].map(String::from));
    print_headings(headings);
    for benchmarks in BENCHMARKS {
        let rates = |runs| both_rates(results, benchmarks, |design| design.runs == runs);
        let mut cells = Vec::from(RUNS_OF_TOOLS.map(rates));
        let all = total(results, |design| design.benchmarks == benchmarks);
        cells.push(format!("{:.1}", all.percent_differing_in_rank()));
        let unequal = Design {
            benchmarks,
            budgets: 2,
            runs: RUNS_OF_TOOLS[0],
            shape: Shape::Bell,
            advantage: ADVANTAGE,
        };
        let found = unequal.simulate(10 * contests, benchmarks.into())?;
        cells.push(format!("{:.0}", found.percent_differing()));
        print_row(benchmarks, cells);
    }
    println!();
    Ok(())
}

fn both_rates(results: &Results, benchmarks: u32, chosen: impl Fn(&Design) -> bool) -> String {
    let counts = total(results, |design| {
        design.benchmarks == benchmarks && chosen(design)
    });
    format!(
        "{:.1} / {:.1}",
        counts.percent_differing(),
        counts.percent_covering()
    )
}

fn total(results: &Results, chosen: impl Fn(&Design) -> bool) -> Counts {
    let matching = results.iter().filter(|(design, _)| chosen(design));
    matching.fold(Counts::default(), |sum, &(_, counts)| sum.plus(counts))
}

fn print_headings(headings: Vec<String>) {
    println!("| Benchmarks | {} |", headings.join(" | "));
    println!("|---|{}", "---|".repeat(headings.len()));
}

fn print_row(benchmarks: u32, cells: Vec<String>) {
    println!("| {benchmarks} | {} |", cells.join(" | "));
}
