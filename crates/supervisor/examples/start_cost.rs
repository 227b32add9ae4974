//! Measures what each choice of layers adds to running a program that does nothing.
#![expect(clippy::print_stdout, reason = "a benchmark's figures are its output")]

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use tiltyard_supervisor::{Command, Containment, CorePool, Error, Layer, Layers, Limits};

const ROUNDS: usize = 101;

fn main() -> Result<(), Error> {
    let cores = CorePool::new()?.share(NonZeroUsize::MIN)?;
    let mut limits = Limits::default();
    (limits.memory_bytes, limits.processes) = (Some(1 << 30), Some(100));
    let mut choices = vec![Layers::KEEPER, Layers::KEEPER.with(Layer::Cgroup)];
    for names in ["cgroup", "cgroup,namespaces", "cgroup,bubblewrap"] {
        choices.push(names.parse()?);
    }
    for layers in choices {
        let containment = Containment::new(layers, limits).cores(cores.numbers());
        let layers = containment.enforcement().layers;
        let command = Command::new("/bin/true").contained(containment);
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            let start = Instant::now();
            command.run(Duration::from_secs(60))?;
            times.push(start.elapsed());
        }
        times.sort();
        println!("{layers:?}: median {:.1?}", times[ROUNDS / 2]);
    }
    Ok(())
}
