//! Real trees against each limit, with every choice of layers. Each tree also ends by itself.
#![cfg(test)]

use std::fs;
use std::io::Write;
use std::num::NonZeroUsize;
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

use camino_tempfile::tempdir;
use tiltyard_supervisor::{
    Command, Containment, CorePool, Ending, Error, Event, Layer, Layers, Limit, Limits, Mechanism,
    Outcome,
};

const LONG: Duration = Duration::from_secs(60);
const MIB: u64 = 1 << 20;

/// Whether the machine has a layer. CI must have bubblewrap, and cgroups if it may write there.
fn has(layer: Layer) -> bool {
    let Some(obstacle) = layer.obstacle() else {
        return true;
    };
    assert!(
        layer == Layer::Cgroup
            && rustix::fs::access("/sys/fs/cgroup", rustix::fs::Access::WRITE_OK).is_err()
            || std::env::var_os("CI").is_none(),
        "{obstacle}"
    );
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    writeln!(std::io::stderr(), "skipped {layer} in {test}: {obstacle}").unwrap();
    false
}

fn layer_choices() -> Vec<Layers> {
    let mut names = vec!["keeper"];
    names.extend(has(Layer::Cgroup).then_some("cgroup"));
    names.extend(has(Layer::Bubblewrap).then_some("bubblewrap"));
    names.extend((names.len() == 3).then_some("cgroup,bubblewrap"));
    names.extend(has(Layer::Namespaces).then_some("namespaces"));
    names.iter().map(|names| names.parse().unwrap()).collect()
}

fn limits(set: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    set(&mut limits);
    limits
}

fn shell(script: &str, containment: Containment) -> Command {
    let command = Command::new("bash").args(["-c", script]);
    command.env("PATH", "/usr/bin:/bin").contained(containment)
}

fn run(script: &str, containment: Containment) -> Outcome {
    shell(script, containment).run(LONG).unwrap()
}

#[test]
fn endings_are_the_same_in_every_layer() {
    for layers in layer_choices() {
        let plain = || Containment::new(layers, limits(|l| l.processes = Some(50)));
        assert_eq!(run("exit 137", plain()).ending, Ending::Exited(137));
        assert_eq!(run("kill -KILL $$", plain()).ending, Ending::Signaled(9));
        let missing = Command::new("/no/such/program")
            .contained(plain())
            .run(LONG);
        assert!(
            matches!(missing, Err(Error::Unavailable { .. })),
            "{missing:?}"
        );
        let lost = shell(":", plain()).dir("/no/such/folder").run(LONG);
        assert!(matches!(lost, Err(Error::System(_))), "{lost:?}");
    }
}

#[test]
fn memory_is_summed_over_the_tree_and_counted_as_resident() {
    let hold = |size| format!("(dd if=/dev/zero bs={size} count=1 | sleep 30) &");
    for layers in layer_choices() {
        let limited = || Containment::new(layers, limits(|l| l.memory_bytes = Some(100 * MIB)));
        let outcome = run(&format!("{0} {0} wait", hold("70M")), limited());
        assert_eq!(
            outcome.ending,
            Ending::OverLimit(Limit::Memory),
            "{layers:?}"
        );
        // A buffer that is never touched, and forty processes that share their pages.
        let frugal = "sleep 0.3 | dd bs=2G & x=$(printf %5000000s); for i in {1..40}; do (sleep 0.3; :) & done; wait";
        assert_eq!(
            run(frugal, limited()).ending,
            Ending::Exited(0),
            "{layers:?}"
        );
    }
}

#[test]
fn too_many_processes_end_the_tree() {
    for layers in layer_choices() {
        let limited = || Containment::new(layers, limits(|l| l.processes = Some(20)));
        let fork = |count| format!("for i in {{1..{count}}}; do sleep 30 & done");
        assert_eq!(run(&fork(10), limited()).ending, Ending::Exited(0));
        let ending = run(&(fork(60) + "; wait"), limited()).ending;
        assert_eq!(ending, Ending::OverLimit(Limit::Processes), "{layers:?}");
    }
}

#[test]
fn the_disk_is_metered_however_it_is_filled() {
    let deleted =
        "exec 3>a 4>b; rm a b; head -c 700K /dev/zero >&3; head -c 700K /dev/zero >&4; sleep 30";
    for layers in layer_choices() {
        for (script, ending) in [
            ("head -c 700K /dev/zero >a; ln -s /usr b", Ending::Exited(0)),
            ("head -c 50M /dev/zero >a", Ending::OverLimit(Limit::Disk)),
            ("truncate -s 700K a b", Ending::OverLimit(Limit::Disk)),
            (deleted, Ending::OverLimit(Limit::Disk)),
            (
                "mkdir d; touch d/{1..300}; chmod 0 d",
                Ending::OverLimit(Limit::Files),
            ),
            (
                "mkdir -p $(printf d/%.0s {1..120})",
                Ending::OverLimit(Limit::Files),
            ),
        ] {
            let dir = tempdir().unwrap();
            fs::write(dir.path().join("there before"), vec![0; 2 << 20]).unwrap();
            let limits = limits(|l| {
                l.disk_bytes = Some(MIB);
                l.files = Some(200);
            });
            let command = shell(
                script,
                Containment::new(layers, limits).writable(dir.path()),
            );
            let outcome = command.dir(dir.path()).run(LONG).unwrap();
            assert_eq!(outcome.ending, ending, "{layers:?} {script}");
            assert!(dir.path().join("a").metadata().map_or(0, |a| a.len()) <= MIB + 1);
        }
    }
}

#[test]
fn a_tree_stays_on_its_cores() {
    let pool = CorePool::new().unwrap();
    let cores = pool.share(NonZeroUsize::MIN).unwrap();
    for layers in layer_choices() {
        let pinned = Containment::new(layers, Limits::default()).cores(cores.numbers());
        let binding = pinned.enforcement().enforced[&Limit::Cores] == Mechanism::Kernel;
        let escape = if binding { "taskset -c 0-1023" } else { "" };
        let outcome = run(
            &format!("{escape} grep Cpus_allowed_list /proc/self/status"),
            pinned,
        );
        let expected = format!("Cpus_allowed_list:\t{}\n", cores.numbers()[0]);
        assert_eq!(outcome.output.text(), expected, "{layers:?}");
    }
}

#[test]
fn no_core_is_claimed_twice() {
    let first = CorePool::new().unwrap();
    let second = CorePool::new().unwrap();
    let all = first.share(NonZeroUsize::MAX).unwrap();
    // Unless another harness on this machine has some, which it could give up at any moment.
    if !all.are_shared() {
        assert!(second.claim(NonZeroUsize::MIN).unwrap().is_none());
        assert!(second.share(NonZeroUsize::MIN).unwrap().are_shared());
    }
    assert!(second.claim(NonZeroUsize::MAX).unwrap().is_none());
}

#[test]
fn the_cpu_time_of_killed_processes_is_counted() {
    // The daemon says when it has burnt 0.2 s, and is alive when the tree ends.
    let burn =
        "until read -a s </proc/self/stat; ((s[13] + s[14] >= 20)); do :; done; echo; sleep 30";
    for layers in layer_choices() {
        let contained = Containment::new(layers, limits(|l| l.processes = Some(50)));
        let start = Instant::now();
        let cpu = run(&format!("read < <(setsid bash -c '{burn}' &)"), contained).cpu;
        // Little of it runs side by side, so much more than the time that passed is counted twice.
        let expected = Duration::from_millis(190)..start.elapsed() * 3 / 2;
        assert!(expected.contains(&cpu.unwrap()), "{layers:?} {cpu:?}");
    }
}

#[test]
fn a_paused_tree_writes_nothing_and_then_goes_on() {
    for layers in layer_choices() {
        let dir = tempdir().unwrap();
        let script = "(setsid bash -c 'echo >log; echo; for i in {1..3000}; do echo >>log; sleep 0.01; done' &); read";
        let contained = Containment::new(layers, Limits::default()).writable(dir.path());
        let mut process = shell(script, contained).dir(dir.path()).start().unwrap();
        process.receive(Instant::now() + LONG).unwrap();
        let size = || {
            std::thread::sleep(Duration::from_millis(100));
            dir.path().join("log").metadata().unwrap().len()
        };
        let (first, second) = process.paused(|| (size(), size()));
        assert_eq!(first, second, "{layers:?}");
        assert!((0..300).any(|_| size() > second), "{layers:?}");
    }
}

#[test]
fn a_tree_that_stops_or_kills_its_keeper_still_ends() {
    for signal in ["STOP", "KILL"] {
        let script = format!("(setsid sleep 30 & echo $!); read; kill -{signal} $PPID; sleep 30");
        let contained = Containment::new(Layers::KEEPER, Limits::default());
        let mut process = shell(&script, contained).start().unwrap();
        let Event::Received(daemon) = process.receive(Instant::now() + LONG).unwrap() else {
            panic!("no daemon");
        };
        // Pausing lists the tree's processes, as the watchdog does ten times a second.
        process.paused(|| ());
        process.send(b"\n");
        process.finish(Duration::from_millis(300)).unwrap();
        let stat = format!("/proc/{}/stat", String::from_utf8(daemon).unwrap().trim());
        let gone = |_| {
            std::thread::sleep(Duration::from_millis(20));
            fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "))
        };
        assert!((0..500).any(gone), "{signal}");
    }
}

#[test]
fn what_is_not_enforced_is_on_record() {
    let limits = limits(|l| l.memory_bytes = Some(MIB));
    let record = Containment::new(Layers::KEEPER, limits).enforcement();
    assert_eq!(record.layers, [Layer::Keeper]);
    assert_eq!(
        Vec::from_iter(record.enforced),
        [(Limit::Memory, Mechanism::Polling)]
    );
    assert_eq!(
        record.not_enforced,
        [Limit::Network, Limit::Writes, Limit::Reads, Limit::Signals]
    );
    assert!("keeper,docker".parse::<Layers>().is_err());
}

#[test]
fn a_tree_has_no_privileges() {
    for layers in layer_choices() {
        let outcome = run(
            "grep CapEff /proc/self/status",
            Containment::new(layers, Limits::default()),
        );
        assert_eq!(outcome.output.text(), "CapEff:\t0000000000000000\n");
    }
}

#[test]
fn a_sandbox_puts_the_harness_and_the_cgroup_out_of_reach() {
    if !has(Layer::Bubblewrap) {
        return;
    }
    let harness = std::process::id();
    let script = format!(
        "kill -0 {harness} && echo signals; find /sys/fs/cgroup -writable ! -type l -print -quit; \
         unshare --user true && echo namespaces"
    );
    let reached = |layers| {
        let contained = Containment::new(layers, Limits::default());
        run(&format!("exec 2>/dev/null; {script}"), contained)
            .output
            .text()
    };
    assert!(reached(Layers::KEEPER).starts_with("signals"));
    assert_eq!(reached(Layers::ALL), "");
}

#[test]
fn an_overlay_takes_the_writes_and_can_be_read_afterwards() {
    if !has(Layer::Bubblewrap) {
        return;
    }
    let dir = tempdir().unwrap();
    let upper = dir.path().join("upper");
    let work = dir.path().join("work");
    fs::create_dir(&upper).unwrap();
    fs::create_dir(&work).unwrap();
    fs::write(dir.path().join("file"), "old\n").unwrap();
    let contained =
        Containment::new(Layers::ALL, Limits::default()).overlay(dir.path(), upper, work);
    let mut process = match shell("echo new >>file", contained).dir(dir.path()).start() {
        Err(old @ Error::Layer { .. }) if std::env::var_os("CI").is_none() => {
            return writeln!(std::io::stderr(), "skipped the overlay: {old}").unwrap();
        }
        started => started.unwrap(),
    };
    let view = process.take_overlay().unwrap();
    assert_eq!(process.finish(LONG).unwrap().ending, Ending::Exited(0));
    let seen = fs::read_to_string(format!("/proc/self/fd/{}/file", view.as_raw_fd()));
    assert_eq!(seen.unwrap(), "old\nnew\n");
    assert_eq!(
        fs::read_to_string(dir.path().join("file")).unwrap(),
        "old\n"
    );
}
