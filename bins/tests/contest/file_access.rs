//! What a campaign's tools can read, and what happens on a machine that has no sandbox.

use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;
use tiltyard_supervisor::Layer;

use crate::drivers::campaign;
use crate::test_dir::{RUN, TestDir, output_of, skip, succeed, wait_until};

const TEST: &str = "public class T { @org.junit.Test public void t() { new p.Gauge(); } }";

fn lacks_landlock() -> bool {
    Layer::Landlock
        .obstacle()
        .inspect(|why| skip(why))
        .is_some()
}

/// A campaign whose subject has developers' tests and a faulty version, with these tools.
fn with_answers(tools: &str) -> TestDir {
    let dir = TestDir::new();
    dir.copy("subject/classes", "faulty");
    dir.write("subject/src/test/T.java", TEST);
    let subject = "budgets = [30]
        [[subject]]\nid = 'G'\nbin = 'subject/classes'\nsrc = 'subject/src'\nclasses = 'p.Gauge'
        tests = 'subject/src/test'\nfaulty = 'faulty'\n";
    dir.write("tiltyard.toml", [subject, tools].concat());
    dir
}

#[test]
fn a_tool_reads_neither_the_answers_nor_its_rivals_wherever_they_lie() {
    if lacks_landlock() {
        return;
    }
    let look = r#"for file in notes subject/src/test/T.java faulty/p/Gauge.class rival/gen; do
            for top in "$1" .; do [ -n "$(cat "$top/$file")" ] && echo $file; done
        done | uniq > temp/data/read"#;
    for layers in ["keeper", "namespaces", ""] {
        let dir = with_answers(
            "[[tool]]\nname = 'rival'\ndir = 'rival'\ngenerate = './gen'
            [[tool]]\nname = 'beside'\ngenerate = '{here}/look {here}'
            [[tool]]\nname = 'around'\ndir = '.'\ngenerate = './look .'",
        );
        dir.write("notes", "given with the campaign's folder");
        dir.script("rival/gen", ":");
        dir.script("look", &format!("set +e; {look}"));
        succeed(dir.command(".", RUN).env("TILTYARD_LAYERS", layers));
        let read = |tool| dir.read(&format!("out/results_{tool}_30/G-1_1/temp/data/read"));
        assert_eq!(read("beside"), "notes\n", "{layers}");
        assert_eq!(read("around"), "notes\nrival/gen\n", "{layers}");
    }
}

#[test]
fn check_names_the_path_that_was_refused_and_mounts_mends_it() {
    if lacks_landlock() {
        return;
    }
    let models = camino_tempfile::tempdir().unwrap();
    let weights = models.path().join("weights");
    std::fs::write(&weights, TEST).unwrap();
    let dir = campaign(
        30,
        "[[tool]]\nname = 'mine'\ndir = 'mine'\ngenerate = './gen'\n",
    );
    dir.script("mine/gen", &format!("cp {weights} temp/testcases/T.java"));
    let output = dir.try_run(".", "tiltyard check --oversubscribe");
    let advice = [&format!("it is not let read {weights}"), "`mounts`"];
    assert!(
        advice.iter().all(|part| output.stderr.contains(part)),
        "{output:?}"
    );
    dir.append(&format!("mounts = '{}'", models.path()));
    dir.run(".", "tiltyard check --oversubscribe");
}

#[test]
fn a_class_path_opens_nothing_that_is_closed_to_its_tool() {
    if lacks_landlock() {
        return;
    }
    let dir = with_answers("[[tool]]\nname = 'sly'\ndir = 'sly'");
    dir.write("private/key", "");
    dir.copy_fixture("tools/protocol.sh", "sly/protocol.sh");
    let body = r". ./protocol.sh; opening; printf 'CLASSPATH\n2\n../faulty\n../private\n'; challenge; echo READY";
    dir.script("sly/runtool", body);
    succeed(dir.command(".", RUN).env("TILTYARD_LAYERS", "keeper"));
    let record = dir.json("out/results_sly_30/G-1_1/generation.json");
    assert_eq!(
        record["missing_classpath"],
        json!(["../faulty", "../private"])
    );
}

#[test]
fn a_secret_is_not_left_behind_by_a_harness_that_is_killed() {
    let dir = campaign(
        30,
        "[[tool]]\nname = 'llm'\ngenerate = '{here}/gen'\nsecrets = 'API_KEY'",
    );
    dir.script("gen", "echo $API_KEY > temp/data/request; sleep 60");
    let mut command = dir.command(".", RUN);
    let mut harness = command.env("API_KEY", "sk-0123456789").spawn().unwrap();
    let holders = || {
        let files = walkdir::WalkDir::new(dir.path("out")).into_iter().flatten();
        files.filter(|file| file.file_name() == "request").count()
    };
    wait_until("the tool writes its key", || holders() == 1);
    harness.kill().unwrap();
    harness.wait().unwrap();
    wait_until("the key is gone", || holders() == 0);
}

/// Makes the kernel answer as one without Landlock does.
#[expect(unsafe_code, reason = "a filter can only be set between fork and exec")]
fn without_landlock(command: &mut Command) -> &mut Command {
    let step = |code: u32, jf, k| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let steps = [
        step(libc::BPF_LD | libc::BPF_ABS, 0, 0),
        step(
            libc::BPF_JMP | libc::BPF_JEQ,
            1,
            libc::SYS_landlock_create_ruleset as u32,
        ),
        step(
            libc::BPF_RET,
            0,
            libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32,
        ),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    // SAFETY: system calls on a program that outlives them.
    unsafe {
        command.pre_exec(move || {
            let program = libc::sock_fprog {
                len: 4,
                filter: steps.as_ptr().cast_mut(),
            };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program);
            Ok(())
        })
    }
}

#[test]
fn where_nothing_stops_writes_nothing_runs_without_consent() {
    let dir = campaign(30, "[[tool]]\nname = 'mine'\ngenerate = 'true'");
    let attempt = |line: &str| {
        output_of(without_landlock(
            dir.command(".", line).env("TILTYARD_LAYERS", "keeper"),
        ))
    };
    let output = attempt(RUN);
    output.assert_refused(&["--uncontained"]);
    assert!(!dir.path("out/results_mine_30/G-1_1").exists());
    let output = attempt("tiltyard doctor");
    assert!(
        output.code == Some(1) && output.stdout.contains("NEEDED writes"),
        "{output:?}"
    );
    let output = attempt(&format!("{RUN} --uncontained"));
    assert!(
        output.code == Some(0) && output.stderr.contains("not enforced"),
        "{output:?}"
    );
}

#[test]
fn a_container_engine_runs_with_consent_only() {
    let dir = campaign(
        30,
        "[[tool]]\nname = 'mine'\ngenerate = 'true'\nwrapper = '{here}/docker'",
    );
    dir.script("docker", r#""$@""#);
    let output = dir.try_run(".", RUN);
    output.assert_stderr("`docker` cannot run contained; pass --uncontained");
    dir.run(".", &format!("{RUN} --uncontained"));
}

#[test]
fn an_editable_package_and_mounted_code_can_be_read_and_must_stay_the_same() {
    let tool = "[[tool]]\nname = 'mine'\nbin_dir = 'venv/bin'\ngenerate = 'python -m mygen'\nmounts = 'helpers'";
    let dir = campaign(30, tool);
    let module = "checkout/mygen/__main__.py";
    let helper = "helpers/prompt.py";
    dir.write("venv/pyvenv.cfg", "");
    dir.write(
        "venv/lib/python3/site-packages/mygen.pth",
        dir.path("checkout").as_str(),
    );
    dir.write(module, "a");
    dir.write(helper, "b");
    let read = format!(
        "cat '{}' '{}' > temp/data/read",
        dir.path(module),
        dir.path(helper)
    );
    dir.script("venv/bin/python", &read);
    dir.run(".", RUN);
    assert_eq!(dir.read("out/results_mine_30/G-1_1/temp/data/read"), "ab");
    dir.write("helpers/cache.bin", "data may grow");
    dir.run(".", RUN);
    for (file, was, name) in [
        (module, "a", "module mygen"),
        (helper, "b", "mount helpers"),
    ] {
        dir.write(file, "changed");
        let output = dir.try_run(".", RUN);
        output.assert_stderr(&format!("{name}` differ"));
        dir.write(file, was);
    }
}
