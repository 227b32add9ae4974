//! The benchmark's times and ratios.

use super::metrics::Metrics;

/// Where the time for a suite went, in seconds of one job.
#[derive(Default)]
pub(super) struct SuiteTimes {
    name: String,
    compile: f64,
    unmutated: f64,
    mutants: f64,
    /// A share of start-up, making mutants, the report and idle cores.
    rest: f64,
    pub(super) stock: f64,
}

#[derive(Default)]
pub(super) struct Table {
    suites: Vec<SuiteTimes>,
    our_wall: f64,
    stock_wall: f64,
}

impl SuiteTimes {
    pub(super) fn new(name: String, metrics: &Metrics) -> Self {
        Self {
            name,
            compile: metrics.seconds(&["compile"]),
            unmutated: metrics.seconds(&["stabilise", "coverage", "control", "faults"]),
            mutants: metrics.seconds(&["mutants"]),
            ..Self::default()
        }
    }

    pub(super) fn ours(&self) -> f64 {
        self.compile + self.unmutated + self.mutants + self.rest
    }
}

impl Table {
    /// The time that no stage accounts for is charged to the suites in equal parts.
    pub(super) fn add(&mut self, suites: Vec<SuiteTimes>, our_wall: f64, stock_wall: f64) {
        let in_stages: f64 = suites.iter().map(SuiteTimes::ours).sum();
        let jobs = rayon::current_num_threads() as f64;
        let rest = (our_wall * jobs - in_stages).max(0.0) / suites.len() as f64;
        self.suites
            .extend(suites.into_iter().map(|suite| SuiteTimes { rest, ..suite }));
        self.our_wall += our_wall;
        self.stock_wall += stock_wall;
    }

    pub(super) fn print(&self, with_stock: bool) {
        let sum = |part: fn(&SuiteTimes) -> f64| self.suites.iter().map(part).sum::<f64>();
        let to_wall = self.our_wall / sum(SuiteTimes::ours);
        let total = SuiteTimes {
            name: "wall clock".into(),
            compile: to_wall * sum(|suite| suite.compile),
            unmutated: to_wall * sum(|suite| suite.unmutated),
            mutants: to_wall * sum(|suite| suite.mutants),
            rest: to_wall * sum(|suite| suite.rest),
            stock: self.stock_wall,
        };
        let more = if with_stock {
            "     stock     ratio"
        } else {
            ""
        };
        println!("   compile unmutated   mutants      rest  Tiltyard{more}  (seconds)");
        for row in self.suites.iter().chain([&total]) {
            let mut numbers = vec![
                row.compile,
                row.unmutated,
                row.mutants,
                row.rest,
                row.ours(),
            ];
            if with_stock {
                numbers.extend([row.stock, row.stock / row.ours()]);
            }
            let numbers = String::from_iter(numbers.iter().map(|number| format!("{number:10.1}")));
            println!("{numbers}  {}", row.name);
        }
    }
}
