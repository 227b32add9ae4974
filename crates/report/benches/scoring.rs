//! Times all that `contest_score` does, from a CSV file to the nine files on disk, on made-up
//! contests of 10,000 and 1,000,000 rows: `cargo bench --bench scoring`
#![expect(clippy::print_stdout, reason = "a benchmark's result is its output")]

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::time::Instant;

use camino::Utf8Path;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use tiltyard_scoring::{COLUMNS, Options, Row, score};

const TOOLS: u32 = 5;
const RUNS: u32 = 10;
const BUDGETS: [u32; 2] = [30, 120];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = camino_tempfile::tempdir()?;
    let file = folder.path().join("transcript.csv");
    println!("{TOOLS} tools, {RUNS} runs, budgets {BUDGETS:?}, rows shuffled; medians in seconds");
    println!("     rows    read   score   write   total   ratio     CPU  peak MB");
    let mut smallest = None;
    for (rows, repeats) in [(10_000, 11), (1_000_000, 3)] {
        write_contest(&file, rows)?;
        let cpu_before = cpu_seconds();
        let times = (0..repeats).map(|_| time(&file, folder.path()));
        let mut times = times.collect::<Result<Vec<_>, _>>()?;
        let cpu = cpu_seconds().zip(cpu_before);
        let cpu = cpu.map(|(after, before)| format!("{:.3}", (after - before) / repeats as f64));
        let cpu = cpu.unwrap_or("?".to_owned());
        times.sort_by(|a, b| a[3].total_cmp(&b[3]));
        let [read, score, write, total] = times[repeats / 2];
        let ratio = total / *smallest.get_or_insert(total);
        let peak = peak_megabytes().map_or("?".to_owned(), |peak| peak.to_string());
        println!(
            "{rows:9} {read:7.3} {score:7.3} {write:7.3} {total:7.3} {ratio:7.1} {cpu:>7} {peak:>8}"
        );
    }
    Ok(())
}

/// Seconds to read, to score, to write, and for all three.
fn time(file: &Utf8Path, out: &Utf8Path) -> Result<[f64; 4], Box<dyn Error>> {
    let start = Instant::now();
    let rows = tiltyard_transcript::read_rows(file)?;
    let read = start.elapsed().as_secs_f64();
    let scores = score(&rows, &Options::default())?;
    drop(rows);
    let scored = start.elapsed().as_secs_f64();
    tiltyard_report::write_scores(&scores, out)?;
    let total = start.elapsed().as_secs_f64();
    Ok([read, scored - read, total - scored, total])
}

/// Shuffled, because sorted rows would flatter the processor's caches.
fn write_contest(file: &Utf8Path, rows: u32) -> std::io::Result<()> {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut order: Vec<u32> = (0..rows).collect();
    order.sort_by_cached_key(|_| random.next_u64());
    let mut out = BufWriter::new(File::create(file)?);
    writeln!(out, "{}", COLUMNS.join(","))?;
    for number in order {
        writeln!(out, "{}", made_up(number, &mut random).fields().join(","))?;
    }
    out.into_inner()?.sync_all()
}

fn made_up(number: u32, random: &mut Pcg64Mcg) -> Row {
    let (tool, run) = (number % TOOLS, number / TOOLS % RUNS);
    let block = (number / TOOLS / RUNS) as usize;
    let (class, budget) = (block / BUDGETS.len(), BUDGETS[block % BUDGETS.len()]);
    let benchmark = format!("PROJECT{}-{class}", class % 10);
    let mut row = Row::new(format!("tool{tool}"), benchmark, run + 1, budget);
    row.class = Some(format!("org.example.project.Subject{class}").into());

    let mut below = |limit: u32| i64::from(random.next_u32() % limit);
    row.generation_time = Some(below(1200 * budget));
    (row.testcase_number, row.broken_tests) = (Some(2 + below(60)), Some(below(2)));
    (
        row.total_test_classes,
        row.uncompilable_number,
        row.fail_tests,
    ) = (Some(1), Some(0), Some(0));
    let size = 50 + class as i64 % 400;
    let mut measure = || {
        let reached = size * (3 * i64::from(tool) + 1 + below(80)) / 100;
        (
            Some(size),
            Some(reached),
            Some(100.0 * reached as f64 / size as f64),
        )
    };
    (row.lines_total, row.lines_covered, row.lines_coverage_ratio) = measure();
    (
        row.conditions_total,
        row.conditions_covered,
        row.conditions_coverage_ratio,
    ) = measure();
    (
        row.mutants_total,
        row.mutants_killed,
        row.mutants_kill_ratio,
    ) = measure();
    row
}

/// The time that this thread, which does all the work, has had a processor, where Linux says.
fn cpu_seconds() -> Option<f64> {
    let counters = fs::read_to_string("/proc/self/schedstat").ok()?;
    let nanoseconds: f64 = counters.split_whitespace().next()?.parse().ok()?;
    Some(nanoseconds / 1e9)
}

/// The most memory that this process has held so far, where Linux says.
fn peak_megabytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024 / 1_000_000)
}
