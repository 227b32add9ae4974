//! Campaigns on a real Slurm cluster of two nodes.

#[path = "../../../xtask/src/slurm/cluster.rs"]
mod cluster;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use self::cluster::Cluster;
use crate::test_dir::{Output, TestDir, output_of, skip, succeed, wait_until};

const SECRET: &str = "sesame-0123456789";
/// A folder name with characters that are special to the shell, `#SBATCH` lines and Slurm's log names.
const OUT: &str = "o %j \"a\" '$HOME' #";
const COUNTS: &str = "tool benchmark run status ending testcaseNumber brokenTests linesCovered \
    conditionsCovered mutantsTotal mutantsCovered mutantsKilled";
const SUBJECT: &str = "[[subject]]\nid = 'G'\nbin = 'subject/classes'\nclasses = 'p.Gauge'\n";
/// Writes as many tests as its seed says, and then waits while the file `gate/shut` exists.
const GENERATOR: &str = r#"
{ echo "public class Gauge$2Test {"
  for n in $(seq $(($1 % 5 + 1))); do
    echo "@org.junit.Test public void t$n() { org.junit.Assert.assertEquals(2 * $n, p.Gauge.twice($n)); }"
  done
  echo "}"; } > "temp/testcases/Gauge$2Test.java"
while [ -e "$3/shut" ]; do sleep 0.1; done
"#;

struct SlurmSetup {
    // Dropped first, so that the jobs end before their folder is removed.
    cluster: Cluster,
    dir: TestDir,
}

impl SlurmSetup {
    /// The nodes cannot see the folder `private`, and an array has two tasks at most.
    fn open() -> Option<Self> {
        if let Some(missing) = Cluster::missing_requirement() {
            skip(&missing);
            return None;
        }
        let dir = TestDir::new();
        dir.write("tool/generate.sh", GENERATOR);
        for folder in ["gate", "private"] {
            fs::create_dir(dir.path(folder)).unwrap();
        }
        let cluster = Cluster::start(&["MaxArraySize=2".into()], &[dir.path("private")]).unwrap();
        Some(Self { cluster, dir })
    }

    fn tiltyard(&self, line: &str, out: &str) -> Command {
        let mut command = self.dir.command(".", &format!("tiltyard {line}"));
        command
            .arg(out)
            .env("PATH", self.cluster.path())
            .env("SBATCH_HINT", "compute_bound")
            .env("KEY", SECRET);
        command
    }

    fn ok(&self, line: &str, out: &str) -> Output {
        succeed(&mut self.tiltyard(line, out))
    }

    fn submit(&self) -> String {
        self.ok("run --slurm --oversubscribe --out", OUT).stdout
    }

    fn status(&self) -> Value {
        serde_json::from_str(&self.ok("status --json", OUT).stdout).unwrap()
    }

    fn slurm(&self, line: &str) -> String {
        let mut shell = self.dir.shell(".", line);
        succeed(shell.env("PATH", self.cluster.path())).stdout
    }

    /// The names of the tasks that are pending or running.
    fn queue(&self) -> String {
        self.slurm("squeue --noheader --array --format=%j")
    }

    fn await_end(&self) {
        let start = Instant::now();
        while !self.queue().is_empty() {
            assert!(
                start.elapsed() < Duration::from_secs(240),
                "{}",
                self.status()
            );
            std::thread::sleep(Duration::from_millis(300));
        }
    }

    fn table(&self, out: &str, names: &str) -> Vec<String> {
        let mut table = self.dir.table(&format!("{out}/transcript.csv"), names);
        table.sort();
        table
    }

    /// This test's processes whose command line, with NULs between its words, `passes`.
    fn processes(&self, passes: fn(&str) -> bool) -> Vec<Pid> {
        let all = fs::read_dir("/proc").unwrap().flatten();
        let ours = all.filter_map(|process| {
            let read = |name| fs::read_to_string(process.path().join(name)).ok();
            let words = read("cmdline")?;
            let is_keeper = read("comm")? == "tree-keeper\n";
            let is_ours =
                words.contains(self.dir.path("").as_str()) && passes(&words) && !is_keeper;
            Pid::from_raw(process.file_name().to_str()?.parse().ok()?).filter(|_| is_ours)
        });
        ours.collect()
    }

    /// Waits until `count` tools wait for the file `gate/shut` to go. It looks twice, because a
    /// shell's fork has the shell's command line for a moment.
    fn await_tools(&self, count: usize) -> Vec<Pid> {
        let tools = || self.processes(|words| words.starts_with("sh\0generate.sh"));
        let found = std::cell::RefCell::new(Vec::new());
        wait_until("the tools wait", || {
            let now = tools();
            now.len() == count && found.replace(now.clone()) == now
        });
        found.into_inner()
    }
}

fn tool(name: &str, more: &str) -> String {
    let generate = format!("['sh', 'generate.sh', '{{seed}}', '{name}', '{{here}}/gate']");
    format!(
        "[[tool]]\nname = '{name}'\ndir = 'tool'\nmounts = 'gate'\ngenerate = {generate}\n{more}\n"
    )
}

#[test]
fn slurm_gives_the_counts_of_a_local_run() {
    let Some(setup) = SlurmSetup::open() else {
        return;
    };
    let copier = "[[tool]]\nname = 'heir'\ngiven = 'plain'\n\
        generate = ['sh', '-c', 'cp \"$0\"/*.java \"$1\"', '{given}', '{out}']\n";
    let needy = tool("needy", "gpus = 1\nsecrets = 'KEY'\nmax_parallel = 1");
    let tools = [copier, &tool("plain", "env.TOKEN = 'value-of-env'"), &needy].concat();
    let table = "[slurm]\nmeasure_time = 1\noptions = ['--comment=a \"b\" #c', '--hint=nomultithread']\n\
        setup = ['echo \"secret:${KEY:+given} site:$SBATCH_HINT\"']\n";
    setup.dir.write(
        "tiltyard.toml",
        format!("runs = 2\nbudgets = 30\nseed = 7\n{SUBJECT}{tools}{table}"),
    );

    let scripts = setup.ok("run --slurm --dry-run --out", OUT).stdout;
    for line in [
        "--gres=gpu:1\n",
        "--array=0-0%1\n",
        "--mem=5120M\n",
        "# It waits for 0-check, 1-generate, 2-generate-needy.\n",
    ] {
        assert!(scripts.contains(line), "{line}: {scripts}");
    }
    assert_eq!(setup.slurm("squeue --noheader --states=all"), "");

    setup.ok("run --slurm --oversubscribe --weight-lines 3 --out", OUT);
    let submission = setup.dir.path(OUT).join(".slurm/1");
    let private = submission.join("private.toml");
    assert_eq!(private.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert!(
        setup
            .slurm("squeue --noheader --states=all --format=%k")
            .starts_with("a \"b\" #c\n")
    );
    let mut local = setup.tiltyard("run --oversubscribe --weight-lines 3 --out", "local");
    succeed(local.env("CUDA_VISIBLE_DEVICES", "0"));
    setup.await_end();

    assert_eq!(
        setup
            .dir
            .files_containing(submission.as_str(), "value-of-env"),
        [""; 0]
    );
    let counts = setup.table(OUT, COUNTS);
    assert_eq!((counts.len(), &counts), (6, &setup.table("local", COUNTS)));
    let tests = setup.table(OUT, "testcaseNumber");
    let killed = setup.table(OUT, "mutantsKilled");
    assert!(tests[0] != tests[5] && killed[0] != "0", "{counts:?}");
    let scores = |out| setup.dir.json(&format!("{out}/output/scores.json"))["tools"].take();
    assert_eq!(scores(OUT), scores("local"));
    assert!(
        setup
            .table(OUT, "node")
            .iter()
            .all(|node| node == "n1" || node == "n2")
    );
    assert_eq!(
        setup.table(OUT, "processor"),
        setup.table("local", "processor")
    );
    assert_eq!(
        setup
            .dir
            .json(&format!("{OUT}/results_needy_30/G-1_1/generation.json"))["gpus"][0],
        "0"
    );
    assert!(setup.dir.path(OUT).join("report.html").exists());
    for log in setup
        .dir
        .path(OUT)
        .join(".slurm/1/logs")
        .read_dir_utf8()
        .unwrap()
    {
        let log = log.unwrap();
        let has_secret = ["check", "needy"]
            .iter()
            .any(|job| log.file_name().contains(job));
        let output = fs::read_to_string(log.path()).unwrap();
        let expected = if has_secret {
            "secret:given site:\n"
        } else {
            "secret: site:\n"
        };
        assert!(output.starts_with(expected), "{log:?}: {output}");
    }
    assert_eq!(setup.dir.files_containing(OUT, SECRET), [""; 0]);
    let status = setup.status();
    assert_eq!(
        (&status["active"], &status["slurm"]["lost"]),
        (&false.into(), &serde_json::json!([]))
    );
}

#[test]
fn tasks_that_slurm_stops_cost_no_score_and_one_more_run_completes_the_campaign() {
    let Some(setup) = SlurmSetup::open() else {
        return;
    };
    let file = format!(
        "runs = 3\nbudgets = 200\n{SUBJECT}{}[slurm]\nbatch = 100\n",
        tool("slow", "")
    );
    setup.dir.write("tiltyard.toml", &file);
    setup.dir.write("gate/shut", "");
    setup.submit();
    setup.await_tools(3);

    let queue = setup.queue();
    assert!(setup.submit().starts_with("nothing to submit"));
    output_of(&mut setup.tiltyard("run --out", OUT)).assert_refused(&["Slurm has 5 task(s)"]);
    setup
        .dir
        .write("tiltyard.toml", format!("seed = 2\n{file}"));
    output_of(&mut setup.tiltyard("run --slurm --out", OUT))
        .assert_refused(&["`seed` was 1, and is 2", "tiltyard cancel"]);
    assert_eq!(setup.queue(), queue);

    let array = setup.status()["slurm"]["queued"][0]["id"].take();
    setup.slurm(&format!("scancel {array}_0"));
    setup.slurm(&format!("scontrol requeuehold {array}_1"));
    // In the third task, the signal reaches the tool first.
    let tool = setup.await_tools(1)[0];
    let harness = setup.processes(|words| words.ends_with("\x002-generate\x000\0"))[0];
    kill_process(tool, Signal::TERM).unwrap();
    std::thread::sleep(Duration::from_millis(400));
    kill_process(harness, Signal::TERM).unwrap();
    setup.await_tools(0);
    setup.dir.remove("gate/shut");
    wait_until("the task is held", || {
        setup.slurm(&format!("squeue -h -o %T -j {array}_1")) == "PENDING\n"
    });
    let problem = setup.status()["slurm"]["problem"].to_string();
    assert!(
        problem.contains(&format!("`scontrol release {array}_1`")),
        "{problem}"
    );
    setup.slurm(&format!("scontrol release {array}_1"));
    setup.slurm(&format!("scontrol update JobId={array}_1 StartTime=now"));
    setup.await_end();

    assert_eq!(
        setup.table(OUT, "run status ending"),
        ["1 unmeasured ?", "2 ok ok", "3 unmeasured ?"]
    );
    assert_eq!(
        setup.dir.json(&format!("{OUT}/output/scores.json"))["provisional"],
        true
    );
    let status = setup.ok("status", OUT).stdout;
    assert!(
        status.contains(&format!(
            "{array}_0 1-generate: CANCELLED, with 1 run(s) left"
        )),
        "{status}"
    );
    let survivor = format!("{OUT}/results_slow_200/G-1_2/generation.json");
    let before = setup.dir.read(&survivor);

    setup.dir.write("tiltyard.toml", &file);
    assert!(setup.submit().contains("1-generate      2     2"));
    setup.await_end();
    assert_eq!(
        setup.table(OUT, "run status ending"),
        ["1 ok ok", "2 ok ok", "3 ok ok"]
    );
    assert_eq!(
        setup
            .dir
            .path(OUT)
            .join("results_slow_200")
            .read_dir()
            .unwrap()
            .count(),
        3
    );
    assert_eq!(setup.dir.read(&survivor), before);
}

#[test]
fn a_run_during_which_its_tool_changed_is_not_kept_and_another_cluster_closes_nothing() {
    let Some(setup) = SlurmSetup::open() else {
        return;
    };
    setup.dir.write(
        "tiltyard.toml",
        format!("budgets = 200\n{SUBJECT}{}", tool("slow", "")),
    );
    setup.dir.write("gate/shut", "");
    setup.submit();
    setup.await_tools(1);

    let path = format!("{OUT}/.slurm/1/plan.json");
    let own = setup.dir.read(&path);
    let mut plan = setup.dir.json(&path);
    plan["cluster"] = "other".into();
    plan["token"] = "unknown-here".into();
    setup.dir.write(&path, plan.to_string());
    output_of(&mut setup.tiltyard("cancel", OUT))
        .assert_refused(&["went to the cluster \"other\""]);
    setup.dir.write(&path, own);

    setup.dir.write("tool/rebuilt", "");
    setup.dir.remove("gate/shut");
    setup.await_end();
    assert!(!setup.dir.path(OUT).join("results_slow_200/G-1_1").exists());
    let log = setup.status()["slurm"]["lost"][0]["log"].take();
    let output = setup.dir.read(log.as_str().unwrap());
    assert!(output.contains("is not as it was submitted"), "{output}");
}

#[test]
fn bad_input_leaves_no_job_and_cancel_ends_only_this_campaigns() {
    let Some(setup) = SlurmSetup::open() else {
        return;
    };
    let write = |more: &str| {
        setup.dir.write(
            "tiltyard.toml",
            format!("budgets = 200\n{more}\n{SUBJECT}{}", tool("slow", "")),
        )
    };
    let attempt = |out| setup.tiltyard("run --slurm --out", out);
    write("");
    output_of(attempt(OUT).env("PATH", "/nowhere"))
        .assert_refused(&["there is no `sbatch`", "login node"]);
    for (setting, messages) in [
        (
            "slurm.partition = 'mian'",
            &[
                "line 2: Slurm refuses",
                "the nearest is \"main\"",
                "invalid partition specified: mian",
            ][..],
        ),
        (
            "limits.memory = '99GiB'",
            &[
                "lower `cores` or `memory`",
                "Requested node configuration is not available",
            ],
        ),
        (
            "slurm.partition = 'short'",
            &["may need 460 s, and a job gets 300 s"],
        ),
        (
            "slurm.options = '--exclsive'",
            &["unrecognized option '--exclsive'", "see `options`"],
        ),
        (
            "slurm.options = '--dep=afterok:1'",
            &["line 2: ", "no --dependency"],
        ),
    ] {
        write(setting);
        output_of(&mut attempt(OUT)).assert_refused(messages);
    }
    assert_eq!(setup.slurm("squeue --noheader --states=all"), "");
    write("");
    output_of(&mut attempt("private/out")).assert_refused(&[
        "ended as FAILED (JobLaunchFailure)",
        "name a folder on the shared file system",
    ]);
    assert_eq!(setup.queue(), "");

    // As when the controller takes the last job, and its answer is lost.
    let flaky = "PATH=${PATH#*:} sbatch \"$@\"\n\
        case \"$*\" in --dependency*score.sh) echo Socket timed out; exit 1;; esac";
    setup.dir.script("flaky/sbatch", flaky);
    let path = format!("{}:{}", setup.dir.path("flaky"), setup.cluster.path());
    output_of(attempt(OUT).env("PATH", path)).assert_refused(&["Socket timed out"]);
    assert_eq!(setup.queue(), "");

    setup.dir.write("gate/shut", "");
    std::thread::scope(|scope| {
        drop([(); 2].map(|()| scope.spawn(|| output_of(&mut attempt(OUT)))))
    });
    setup.await_tools(1);
    assert_eq!(setup.queue().lines().count(), 3);

    // As if the call were still submitting on another login node, and then as if it had died here.
    let path = format!("{OUT}/.slurm/1/plan.json");
    let own = setup.dir.read(&path);
    let mut plan = setup.dir.json(&path);
    plan["node"] = "elsewhere".into();
    setup.dir.write(&path, plan.to_string());
    setup.dir.remove(&path.replace("plan.json", "jobs.json"));
    output_of(&mut attempt(OUT)).assert_refused(&["is submitting here", "on elsewhere"]);
    setup.dir.write(&path, own);
    setup.submit();
    let queue = setup.queue();
    let token = plan["token"].as_str().unwrap();
    assert!(
        queue.lines().count() == 3 && !queue.contains(token),
        "{queue}"
    );

    let other =
        setup.slurm("sbatch --parsable --hold --job-name=other --output=/dev/null --wrap=true");
    // As if Slurm had given their ids out again.
    let ids =
        serde_json::json!({ "format": 1, "ids": vec![other.trim().parse::<u64>().unwrap(); 4] });
    setup
        .dir
        .write(&format!("{OUT}/.slurm/2/jobs.json"), ids.to_string());
    setup.dir.copy(OUT, "copy");
    setup.ok("cancel", "copy").assert_stdout("no job");
    setup.ok("cancel", OUT).assert_stdout("3 task(s) cancelled");
    assert_eq!(setup.queue(), "other\n");
    let status = setup.status();
    assert_eq!(
        (&status["active"], &status["left"]),
        (&false.into(), &1.into())
    );
}
