//! The benchmark's times and ratios.

use crate::timed::{self, Metrics};

/// One suite, in seconds of one job.
pub(super) struct Line {
    name: String,
    /// Compiling, the unmutated runs, the mutants, and a share of all else.
    ours: [f64; 4],
    endless_loop_ms: Vec<u64>,
    pub(super) plain: f64,
    pub(super) stock: f64,
}

#[derive(Default)]
pub(super) struct Table {
    lines: Vec<Line>,
    /// Tiltyard's, the plain run's and the stock pipeline's.
    walls: [f64; 3],
}

impl Line {
    pub(super) fn new(name: String, metrics: &Metrics) -> Self {
        let unmutated = ["stabilise", "coverage", "control", "faults"];
        let stages = [&["compile"][..], &unmutated, &["mutants"], &[]];
        Self {
            name,
            ours: stages.map(|stages| metrics.seconds(stages)),
            endless_loop_ms: metrics.endless_loop_ms.clone(),
            plain: 0.0,
            stock: 0.0,
        }
    }

    pub(super) fn staged(&self) -> f64 {
        self.ours.iter().sum()
    }
}

impl Table {
    /// Start-up, making mutants and idle cores are charged to the suites in equal parts.
    pub(super) fn add(&mut self, lines: Vec<Line>, jobs: usize, walls: [f64; 3]) {
        let staged: f64 = lines.iter().map(Line::staged).sum();
        let share = (walls[0] * jobs as f64 - staged).max(0.0) / lines.len() as f64;
        for mut line in lines {
            line.ours[3] = share;
            self.lines.push(line);
        }
        self.walls = std::array::from_fn(|which| self.walls[which] + walls[which]);
    }

    pub(super) fn print(&self, alone: bool) {
        let width = self
            .lines
            .iter()
            .map(|line| line.name.len())
            .fold(10, usize::max);
        let heads = [
            "compile",
            "unmutated",
            "mutants",
            "rest",
            "Tiltyard",
            "plain",
            "stock",
            "ratio",
        ];
        let print = |name: &str, cells: [String; 8]| {
            let shown = cells.iter().take(if alone { 5 } else { 8 });
            println!(
                "{name:width$}{}",
                String::from_iter(shown.map(|cell| format!("{cell:>10}")))
            );
        };
        let cells = |[a, b, c, d]: [f64; 4], [ours, plain, stock]: [f64; 3]| {
            [a, b, c, d, ours, plain, stock, stock / ours].map(|value| format!("{value:.1}"))
        };
        print("seconds", heads.map(String::from));
        for line in &self.lines {
            print(
                &line.name,
                cells(line.ours, [line.staged(), line.plain, line.stock]),
            );
        }
        let stages: [f64; 4] =
            std::array::from_fn(|stage| self.lines.iter().map(|line| line.ours[stage]).sum());
        let to_wall = self.walls[0] / stages.iter().sum::<f64>();
        print(
            "wall clock",
            cells(stages.map(|seconds| seconds * to_wall), self.walls),
        );
        let endless = self.lines.iter().flat_map(|line| &line.endless_loop_ms);
        println!("{}", timed::endless_loops(endless.copied().collect()));
    }
}
