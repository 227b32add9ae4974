//! The benchmark's times and ratios.

use crate::timed::Metrics;

const HEADS: [&str; 7] = [
    "compile",
    "unmutated",
    "mutants",
    "rest",
    "Tiltyard",
    "stock",
    "ratio",
];

/// One suite, in seconds of one job.
pub(super) struct Line {
    name: String,
    /// Compiling, the unmutated runs, the mutants, and a share of all else.
    ours: [f64; 4],
    pub(super) stock: f64,
}

#[derive(Default)]
pub(super) struct Table {
    lines: Vec<Line>,
    our_wall: f64,
    stock_wall: f64,
}

impl Line {
    pub(super) fn new(name: String, metrics: &Metrics) -> Self {
        let unmutated = ["stabilise", "coverage", "control", "faults"];
        let stages = [&["compile"][..], &unmutated, &["mutants"], &[]];
        Self {
            name,
            ours: stages.map(|stages| metrics.seconds(stages)),
            stock: 0.0,
        }
    }

    pub(super) fn staged(&self) -> f64 {
        self.ours.iter().sum()
    }
}

impl Table {
    /// Start-up, making mutants, the report and idle cores are charged to the suites in equal parts.
    pub(super) fn add(&mut self, lines: Vec<Line>, our_wall: f64, stock_wall: f64) {
        let staged: f64 = lines.iter().map(Line::staged).sum();
        let jobs = rayon::current_num_threads() as f64;
        let share = (our_wall * jobs - staged).max(0.0) / lines.len() as f64;
        for mut line in lines {
            line.ours[3] = share;
            self.lines.push(line);
        }
        self.our_wall += our_wall;
        self.stock_wall += stock_wall;
    }

    pub(super) fn print(&self, alone: bool) {
        let names = self.lines.iter().map(|line| line.name.len());
        let width = names.fold(10, usize::max);
        let print = |name: &str, cells: [String; 7]| {
            let shown = cells.iter().take(if alone { 5 } else { 7 });
            let shown = String::from_iter(shown.map(|cell| format!("{cell:>10}")));
            println!("{name:width$}{shown}");
        };
        let cells = |[a, b, c, d]: [f64; 4], ours: f64, stock: f64| {
            [a, b, c, d, ours, stock, stock / ours].map(|value| format!("{value:.1}"))
        };
        print("seconds", HEADS.map(String::from));
        for line in &self.lines {
            print(&line.name, cells(line.ours, line.staged(), line.stock));
        }
        let stages: [f64; 4] =
            std::array::from_fn(|stage| self.lines.iter().map(|line| line.ours[stage]).sum());
        let to_wall = self.our_wall / stages.iter().sum::<f64>();
        let stages = stages.map(|seconds| seconds * to_wall);
        print("wall clock", cells(stages, self.our_wall, self.stock_wall));
    }
}
