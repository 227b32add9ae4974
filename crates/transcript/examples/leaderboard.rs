//! From transcripts to scores: `cargo run --example leaderboard -- FILE...`
#![expect(clippy::print_stdout, reason = "the example's result is its output")]

use tiltyard_scoring::{Options, score};
use tiltyard_transcript::read_rows;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rows = Vec::new();
    for file in std::env::args().skip(1) {
        rows.extend(read_rows(file.as_str().into())?);
    }
    let scores = score(&rows, &Options::default())?;

    for tool in &scores.tools {
        println!(
            "{}: {:.3}, mean rank {:.3}",
            tool.tool, tool.score, tool.mean_rank
        );
    }
    match scores.winner() {
        Some(winner) => println!("{} is significantly ahead of all others", winner.tool),
        None => println!("no tool is significantly ahead of all others"),
    }
    for warning in &scores.warnings {
        println!("warning: {warning}");
    }
    Ok(())
}
