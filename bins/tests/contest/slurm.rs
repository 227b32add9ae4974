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
use crate::yard::{Said, Yard, fields, hear, skip, wait_until};

const SECRET: &str = "sesame-0123456789";
/// It means something to the shell, to `#SBATCH` lines and to Slurm's names for logs.
const OUT: &str = "o %j \"a\" '$HOME' #";
const COUNTS: &str = "tool benchmark run status ending testcaseNumber brokenTests linesCovered \
    conditionsCovered mutantsTotal mutantsCovered mutantsKilled";
const SUBJECT: &str = "[[subject]]\nid = 'G'\nbin = 'subject/classes'\nclasses = 'p.Gauge'\n";
/// Writes as many tests as its seed says, and then waits while the gate is shut.
const GENERATOR: &str = r#"
{ echo "public class Gauge$2Test {"
  for n in $(seq $(($1 % 5 + 1))); do
    echo "@org.junit.Test public void t$n() { org.junit.Assert.assertEquals(2 * $n, p.Gauge.twice($n)); }"
  done
  echo "}"; } > "temp/testcases/Gauge$2Test.java"
while [ -e "$3/shut" ]; do sleep 0.1; done
"#;

struct Site {
    // Its jobs end before their folder goes.
    cluster: Cluster,
    yard: Yard,
}

impl Site {
    /// The nodes cannot see the folder `private`, and an array has two tasks at most.
    fn open() -> Option<Self> {
        if let Some(obstacle) = Cluster::missing_requirement() {
            skip(&obstacle);
            return None;
        }
        let yard = Yard::new();
        yard.write("tool/generate.sh", GENERATOR);
        for dir in ["gate", "private"] {
            fs::create_dir(yard.path(dir)).unwrap();
        }
        let cluster = Cluster::start(&["MaxArraySize=2".into()], &[yard.path("private")]).unwrap();
        Some(Self { cluster, yard })
    }

    fn tiltyard(&self, line: &str, out: &str) -> Command {
        let mut command = self.yard.command(".", &format!("tiltyard {line}"));
        command
            .arg(out)
            .env("PATH", self.cluster.path())
            .env("SBATCH_HINT", "compute_bound")
            .env("KEY", SECRET);
        command
    }

    fn ok(&self, line: &str, out: &str) -> Said {
        let said = hear(&mut self.tiltyard(line, out));
        assert_eq!(said.code, Some(0), "{line}: {said:?}");
        said
    }

    fn submit(&self) -> String {
        self.ok("run --slurm --oversubscribe --out", OUT).stdout
    }

    fn status(&self) -> Value {
        serde_json::from_str(&self.ok("status --json", OUT).stdout).unwrap()
    }

    fn slurm(&self, line: &str) -> String {
        let mut words = line.split(' ');
        let said = hear(
            Command::new(words.next().unwrap())
                .args(words)
                .env("PATH", self.cluster.path()),
        );
        assert_eq!(said.code, Some(0), "{line}: {said:?}");
        said.stdout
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
        let rows = self.yard.rows(&format!("{out}/transcript.csv"));
        let mut table = Vec::from_iter(rows.iter().map(|row| fields(row, names)));
        table.sort();
        table
    }

    /// This test's processes whose words, between NULs, pass.
    fn processes(&self, passes: fn(&str) -> bool) -> Vec<Pid> {
        let all = fs::read_dir("/proc").unwrap().flatten();
        let ours = all.filter_map(|process| {
            let read = |name| fs::read_to_string(process.path().join(name)).ok();
            let (words, is_keeper) = (read("cmdline")?, read("comm")? == "tree-keeper\n");
            let is_ours =
                words.contains(self.yard.path("").as_str()) && passes(&words) && !is_keeper;
            Pid::from_raw(process.file_name().to_str()?.parse().ok()?).filter(|_| is_ours)
        });
        ours.collect()
    }

    /// Tools that wait at the gate. A shell's fork has its words for a moment, but not for long.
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

#[track_caller]
fn assert_refused(said: &Said, messages: &[&str]) {
    assert_eq!(said.code, Some(1), "{said:?}");
    for message in messages {
        assert!(said.stderr.contains(message), "{message}: {}", said.stderr);
    }
}

#[test]
fn slurm_gives_the_counts_of_a_local_run() {
    let Some(site) = Site::open() else { return };
    let copier = "[[tool]]\nname = 'heir'\ngiven = 'plain'\n\
        generate = ['sh', '-c', 'cp \"$0\"/*.java \"$1\"', '{given}', '{out}']\n";
    let needy = tool("needy", "gpus = 1\nsecrets = 'KEY'\nmax_parallel = 1");
    let tools = [copier, &tool("plain", "env.TOKEN = 'value-of-env'"), &needy].concat();
    let table = "[slurm]\nmeasure_time = 1\noptions = ['--comment=a \"b\" #c', '--hint=nomultithread']\n\
        setup = ['echo \"secret:${KEY:+given} site:$SBATCH_HINT\"']\n";
    site.yard.write(
        "tiltyard.toml",
        format!("runs = 2\nbudgets = 30\nseed = 7\n{SUBJECT}{tools}{table}"),
    );

    let scripts = site.ok("run --slurm --dry-run --out", OUT).stdout;
    for line in [
        "--gres=gpu:1\n",
        "--array=0-0%1\n",
        "--mem=5120M\n",
        "# It waits for 0-check, 1-generate, 2-generate-needy.\n",
    ] {
        assert!(scripts.contains(line), "{line}: {scripts}");
    }
    assert_eq!(site.slurm("squeue --noheader --states=all"), "");

    site.ok("run --slurm --oversubscribe --weight-lines 3 --out", OUT);
    let submission = site.yard.path(OUT).join(".slurm/1");
    let private = submission.join("private.toml");
    assert_eq!(private.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert!(
        site.slurm("squeue --noheader --states=all --format=%k")
            .starts_with("a \"b\" #c\n")
    );
    let mut local = site.tiltyard("run --oversubscribe --weight-lines 3 --out", "local");
    assert_eq!(hear(local.env("CUDA_VISIBLE_DEVICES", "0")).code, Some(0));
    site.await_end();

    for file in tiltyard_files::plain_files(&submission).unwrap() {
        let text = fs::read_to_string(submission.join(&file)).unwrap();
        assert!(!text.contains("value-of-env"), "{file}");
    }
    let counts = site.table(OUT, COUNTS);
    assert_eq!((counts.len(), &counts), (6, &site.table("local", COUNTS)));
    let (tests, killed) = (
        site.table(OUT, "testcaseNumber"),
        site.table(OUT, "mutantsKilled"),
    );
    assert!(tests[0] != tests[5] && killed[0] != "0", "{counts:?}");
    let scores = |out| site.yard.json(&format!("{out}/output/scores.json"))["tools"].take();
    assert_eq!(scores(OUT), scores("local"));
    assert!(
        site.table(OUT, "node")
            .iter()
            .all(|node| node == "n1" || node == "n2")
    );
    assert_eq!(
        site.table(OUT, "processor"),
        site.table("local", "processor")
    );
    assert_eq!(
        site.yard
            .json(&format!("{OUT}/results_needy_30/G-1_1/generation.json"))["gpus"][0],
        "0"
    );
    assert!(site.yard.path(OUT).join("report.html").exists());
    for log in site
        .yard
        .path(OUT)
        .join(".slurm/1/logs")
        .read_dir_utf8()
        .unwrap()
    {
        let log = log.unwrap();
        let has_secret = ["check", "needy"]
            .iter()
            .any(|job| log.file_name().contains(job));
        let said = fs::read_to_string(log.path()).unwrap();
        let expected = if has_secret {
            "secret:given site:\n"
        } else {
            "secret: site:\n"
        };
        assert!(said.starts_with(expected), "{log:?}: {said}");
    }
    for file in walkdir::WalkDir::new(site.yard.path(OUT))
        .into_iter()
        .flatten()
    {
        let text = String::from_utf8_lossy(&fs::read(file.path()).unwrap_or_default()).into_owned();
        assert!(!text.contains(SECRET), "{file:?}");
    }
    let status = site.status();
    assert_eq!(
        (&status["active"], &status["slurm"]["lost"]),
        (&false.into(), &serde_json::json!([]))
    );
}

#[test]
fn tasks_that_slurm_stops_cost_no_score_and_one_more_run_completes_the_campaign() {
    let Some(site) = Site::open() else { return };
    let file = format!(
        "runs = 3\nbudgets = 200\n{SUBJECT}{}[slurm]\nbatch = 100\n",
        tool("slow", "")
    );
    site.yard.write("tiltyard.toml", &file);
    site.yard.write("gate/shut", "");
    site.submit();
    site.await_tools(3);

    let queue = site.queue();
    assert!(site.submit().starts_with("nothing to submit"));
    assert_refused(
        &hear(&mut site.tiltyard("run --out", OUT)),
        &["Slurm has 5 task(s)"],
    );
    site.yard
        .write("tiltyard.toml", format!("seed = 2\n{file}"));
    assert_refused(
        &hear(&mut site.tiltyard("run --slurm --out", OUT)),
        &["`seed` was 1, and is 2", "tiltyard cancel"],
    );
    assert_eq!(site.queue(), queue);

    let array = site.status()["slurm"]["queued"][0]["id"].take();
    site.slurm(&format!("scancel {array}_0"));
    site.slurm(&format!("scontrol requeuehold {array}_1"));
    // In the third task, the signal reaches the tool first.
    let (tool, harness) = (
        site.await_tools(1)[0],
        site.processes(|words| words.ends_with("\x002-generate\x000\0"))[0],
    );
    kill_process(tool, Signal::TERM).unwrap();
    std::thread::sleep(Duration::from_millis(400));
    kill_process(harness, Signal::TERM).unwrap();
    site.await_tools(0);
    fs::remove_file(site.yard.path("gate/shut")).unwrap();
    wait_until("the task is held", || {
        site.slurm(&format!("squeue -h -o %T -j {array}_1")) == "PENDING\n"
    });
    let problem = site.status()["slurm"]["problem"].to_string();
    assert!(
        problem.contains(&format!("`scontrol release {array}_1`")),
        "{problem}"
    );
    site.slurm(&format!("scontrol release {array}_1"));
    site.slurm(&format!("scontrol update JobId={array}_1 StartTime=now"));
    site.await_end();

    assert_eq!(
        site.table(OUT, "run status ending"),
        ["1 unmeasured ?", "2 ok ok", "3 unmeasured ?"]
    );
    assert_eq!(
        site.yard.json(&format!("{OUT}/output/scores.json"))["provisional"],
        true
    );
    let status = site.ok("status", OUT).stdout;
    assert!(
        status.contains(&format!(
            "{array}_0 1-generate: CANCELLED, with 1 run(s) left"
        )),
        "{status}"
    );
    let survivor = format!("{OUT}/results_slow_200/G-1_2/generation.json");
    let before = site.yard.read(&survivor);

    site.yard.write("tiltyard.toml", &file);
    assert!(site.submit().contains("1-generate      2     2"));
    site.await_end();
    assert_eq!(
        site.table(OUT, "run status ending"),
        ["1 ok ok", "2 ok ok", "3 ok ok"]
    );
    assert_eq!(
        site.yard
            .path(OUT)
            .join("results_slow_200")
            .read_dir()
            .unwrap()
            .count(),
        3
    );
    assert_eq!(site.yard.read(&survivor), before);
}

#[test]
fn a_run_during_which_its_tool_changed_is_not_kept_and_another_cluster_closes_nothing() {
    let Some(site) = Site::open() else { return };
    site.yard.write(
        "tiltyard.toml",
        format!("budgets = 200\n{SUBJECT}{}", tool("slow", "")),
    );
    site.yard.write("gate/shut", "");
    site.submit();
    site.await_tools(1);

    let path = format!("{OUT}/.slurm/1/plan.json");
    let (own, mut plan) = (site.yard.read(&path), site.yard.json(&path));
    (plan["cluster"], plan["token"]) = ("other".into(), "unknown-here".into());
    site.yard.write(&path, plan.to_string());
    assert_refused(
        &hear(&mut site.tiltyard("cancel", OUT)),
        &["went to the cluster \"other\""],
    );
    site.yard.write(&path, own);

    site.yard.write("tool/rebuilt", "");
    fs::remove_file(site.yard.path("gate/shut")).unwrap();
    site.await_end();
    assert!(!site.yard.path(OUT).join("results_slow_200/G-1_1").exists());
    let log = site.status()["slurm"]["lost"][0]["log"].take();
    let said = site.yard.read(log.as_str().unwrap());
    assert!(said.contains("is not as it was submitted"), "{said}");
}

#[test]
fn bad_input_leaves_no_job_and_cancel_ends_only_this_campaigns() {
    let Some(site) = Site::open() else { return };
    let write = |more: &str| {
        site.yard.write(
            "tiltyard.toml",
            format!("budgets = 200\n{more}\n{SUBJECT}{}", tool("slow", "")),
        )
    };
    let attempt = |out| site.tiltyard("run --slurm --out", out);
    write("");
    assert_refused(
        &hear(attempt(OUT).env("PATH", "/nowhere")),
        &["there is no `sbatch`", "login node"],
    );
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
        assert_refused(&hear(&mut attempt(OUT)), messages);
    }
    assert_eq!(site.slurm("squeue --noheader --states=all"), "");
    write("");
    assert_refused(
        &hear(&mut attempt("private/out")),
        &[
            "ended as FAILED (JobLaunchFailure)",
            "name a folder on the shared file system",
        ],
    );
    assert_eq!(site.queue(), "");

    // As when the controller takes the last job, and its answer is lost.
    let flaky = "#!/bin/sh\nPATH=${PATH#*:} sbatch \"$@\" || exit\n\
        case \"$*\" in --dependency*score.sh) echo Socket timed out; exit 1;; esac\n";
    site.yard.write("flaky/sbatch", flaky);
    fs::set_permissions(
        site.yard.path("flaky/sbatch"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let path = format!("{}:{}", site.yard.path("flaky"), site.cluster.path());
    assert_refused(&hear(attempt(OUT).env("PATH", path)), &["Socket timed out"]);
    assert_eq!(site.queue(), "");

    site.yard.write("gate/shut", "");
    std::thread::scope(|scope| drop([(); 2].map(|()| scope.spawn(|| hear(&mut attempt(OUT))))));
    site.await_tools(1);
    assert_eq!(site.queue().lines().count(), 3);

    // As if the call were still submitting on another login node, and then as if it had died here.
    let path = format!("{OUT}/.slurm/1/plan.json");
    let (own, mut plan) = (site.yard.read(&path), site.yard.json(&path));
    plan["node"] = "elsewhere".into();
    site.yard.write(&path, plan.to_string());
    fs::remove_file(site.yard.path(&path).with_file_name("jobs.json")).unwrap();
    assert_refused(
        &hear(&mut attempt(OUT)),
        &["is submitting here", "on elsewhere"],
    );
    site.yard.write(&path, own);
    site.submit();
    let (queue, token) = (site.queue(), plan["token"].as_str().unwrap());
    assert!(
        queue.lines().count() == 3 && !queue.contains(token),
        "{queue}"
    );

    let other =
        site.slurm("sbatch --parsable --hold --job-name=other --output=/dev/null --wrap=true");
    // As if Slurm had given their ids out again.
    let ids =
        serde_json::json!({ "format": 1, "ids": vec![other.trim().parse::<u64>().unwrap(); 4] });
    site.yard
        .write(&format!("{OUT}/.slurm/2/jobs.json"), ids.to_string());
    assert_eq!(
        hear(
            Command::new("cp")
                .args(["-r", OUT, "copy"])
                .current_dir(site.yard.path(""))
        )
        .code,
        Some(0)
    );
    assert!(site.ok("cancel", "copy").stdout.contains("no job"));
    assert!(
        site.ok("cancel", OUT)
            .stdout
            .contains("3 task(s) cancelled")
    );
    assert_eq!(site.queue(), "other\n");
    let status = site.status();
    assert_eq!(
        (&status["active"], &status["left"]),
        (&false.into(), &1.into())
    );
}
