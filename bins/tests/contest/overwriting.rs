//! No command replaces what is not Tiltyard's, and nothing is lost or misread on its way.

use std::fs;
use std::process::Command;

use crate::campaigns::{RUN, append, campaign, refused};
use crate::promises::stored::stored;
use crate::yard::{Yard, hear};

const MINE: &str = "MY OWN RESULTS\n";
const OUT: &str = "campaign/out";

fn unpack(yard: &Yard, archive: &str, dir: &str) {
    tiltyard_files::remove(&yard.path(dir)).unwrap();
    fs::create_dir(yard.path(dir)).unwrap();
    let mut tar = Command::new("tar");
    tar.args(["xzf", archive, "-C", dir])
        .current_dir(yard.path(""));
    assert_eq!(hear(&mut tar).code, Some(0));
}

#[test]
fn a_file_of_the_users_stays_unless_it_is_named() {
    let yard = stored();
    let run = "tiltyard run campaign/tiltyard.toml --out new";
    let score = "contest_score campaign/out/transcript.csv .";
    for (file, line) in [
        ("new/transcript.csv", run),
        ("new/report.html", run),
        ("new/invocation.json", run),
        ("new/output/final_score.csv", run),
        (
            "new/output/scores.json",
            &format!("{run} --slurm --dry-run"),
        ),
        (
            "new/features.html",
            "tiltyard snippets run --tool baseline --out new",
        ),
        ("new/man1/tiltyard-run.1", "tiltyard man new"),
        ("output/kruskal.txt", score),
        ("results.tmp", "contest_transcript_single campaign"),
        ("transcripts.tar.gz", "contest_archive_results campaign"),
        ("report.html", "tiltyard report campaign/out/transcript.csv"),
        ("campaign/out/report.html", "tiltyard report campaign/out"),
        (
            "campaign/out/matrices/G-1/PASSFAIL.csv",
            "tiltyard matrix campaign/out",
        ),
    ] {
        yard.write(file, MINE);
        refused(
            &yard,
            line,
            &[&format!("{file}: Tiltyard did not write it")],
        );
        assert_eq!(yard.read(file), MINE);
        fs::remove_file(yard.path(file)).unwrap();
        if !line.contains("--out new") {
            yard.run(".", line);
            let again = yard.run(".", line).stderr;
            assert!(!again.contains("are kept under"), "{again}");
        }
    }
    yard.write("tool/lib/entrants.jar", MINE);
    refused(
        &yard,
        "tiltyard init tool tool --builtin baseline",
        &["lib/entrants.jar already"],
    );

    for command in [
        "contest_transcript_single",
        "contest_archive_results",
        "tiltyard report",
    ] {
        yard.write("named", MINE);
        yard.run(".", &format!("{command} {OUT} -o named"));
        assert_ne!(fs::read(yard.path("named")).unwrap(), MINE.as_bytes());
        for input in [
            "manifest.json",
            "results_first_30/G-1_1/metrics/transcript.csv",
        ] {
            refused(
                &yard,
                &format!("{command} {OUT} -o {OUT}/{input}"),
                &["it is part of the results"],
            );
        }
    }
}

#[test]
fn what_juges_steps_replace_is_replaced_and_kept() {
    let yard = stored();
    let transcript = "tool,benchmark,class,run,mutantsKilled\n";
    let scores = "\"\",\"tool\",\"score.sum\"\n";
    yard.write("results.tmp", transcript);
    yard.write("output/final_score.csv", scores);
    refused(
        &yard,
        "tiltyard run campaign/tiltyard.toml --out .",
        &["final_score.csv: Tiltyard did not"],
    );
    yard.run(".", "contest_transcript_single campaign");
    yard.run(".", "contest_score results.tmp .");
    assert!(yard.read("output/final_score.csv").contains("second"));
    assert_eq!(yard.read("results.tmp.~1~"), transcript);
    assert_eq!(yard.read("output/final_score.csv.~1~"), scores);
}

#[test]
fn a_folder_in_the_place_of_a_new_run_is_set_aside() {
    let yard = campaign(&["sound"]);
    yard.write("out/results_sound_30/G-1_1/notes", MINE);
    yard.run(".", RUN);
    assert_eq!(
        yard.read("out/.redone/1/results_sound_30/G-1_1/notes"),
        MINE
    );
    yard.write("sound/results_t_30/G_1/notes", MINE);
    yard.run("sound", "contest_generate_tests t 1 1 30");
    assert_eq!(yard.read("sound/results_t_30/.redone/1/G_1/notes"), MINE);
    yard.write("sound/results_t_30/G_1/metrics/notes", MINE);
    yard.run("sound", "contest_compute_metrics results_t_30");
    assert_eq!(
        yard.read("sound/results_t_30/.redone/2/G_1/metrics/notes"),
        MINE
    );
}

#[test]
fn an_archive_merges_as_its_original_does() {
    let yard = stored();
    let results = format!("{OUT}/results_first_30");
    let unmeasured = yard.path(&format!("{results}/G-1_2"));
    tiltyard_files::copy(&yard.path(&format!("{results}/G-1_1")), &unmeasured).unwrap();
    fs::remove_dir_all(unmeasured.join("metrics")).unwrap();
    fs::create_dir(yard.path(&format!("{results}/G-1_3"))).unwrap();
    for (dir, rows) in [(OUT, 4), (&results, 3)] {
        yard.run(".", &format!("contest_archive_results {dir}"));
        unpack(&yard, "transcripts.tar.gz", "unpacked");
        yard.run(
            ".",
            &format!("contest_transcript_single {dir} -o original.csv"),
        );
        yard.run(".", "contest_transcript_single unpacked");
        assert_eq!(yard.read("results.tmp"), yard.read("original.csv"));
        assert_eq!(yard.rows("results.tmp").len(), rows);
    }
    let record = format!("{results}/G-1_1/metrics/metrics.json");
    yard.write(
        &record,
        yard.read(&record)
            .replace("\"nested\": false", "\"nested\": true"),
    );
    yard.run(".", &format!("contest_archive_results {OUT}"));
    unpack(&yard, "transcripts.tar.gz", "unpacked");
    refused(
        &yard,
        "contest_transcript_single unpacked",
        &["were measured differently"],
    );
}

#[test]
fn a_pipe_or_a_huge_file_in_a_run_is_refused_by_name() {
    for (name, line, is_pipe) in [
        ("metrics.json", "contest_transcript_single campaign", true),
        ("mutants.csv", "tiltyard matrix campaign", true),
        ("kills.csv", "tiltyard matrix campaign", false),
        ("transcript.csv", "contest_archive_results campaign", false),
        (
            "transcript.csv",
            "contest_switch_run campaign/out/results_first_30 1 2",
            false,
        ),
    ] {
        let yard = stored();
        let path = yard.path(&format!("{OUT}/results_first_30/G-1_1/metrics/{name}"));
        if is_pipe {
            fs::remove_file(&path).unwrap();
            rustix::fs::mkfifoat(rustix::fs::CWD, path.as_str(), rustix::fs::Mode::RWXU).unwrap();
        } else {
            fs::File::options()
                .write(true)
                .open(&path)
                .unwrap()
                .set_len(1 << 36)
                .unwrap();
        }
        refused(&yard, line, &[name]);
    }
}

#[test]
fn a_tests_name_stays_text_in_every_table() {
    let yard = campaign(&[]);
    let case = "public class Case { public static void main(String[] a) { System.exit(p.Gauge.twice(3) == 6 ? 0 : 1); } }";
    yard.write("listed/Case.java", case);
    let jdk = tiltyard_jvm::Jdk::choose(None).unwrap();
    let mut javac = Command::new(jdk.home().join("bin/javac"));
    javac
        .args(["-cp", "subject/classes", "listed/Case.java"])
        .current_dir(yard.path(""));
    assert_eq!(hear(&mut javac).code, Some(0));
    yard.write("listed/names", "=1+1\n");
    append(&yard, "[[tool]]\nname = 't'\ndir = 'listed'\ngenerate = 'cp names {out}'\nlist = 'cat {out}/names'
        execute = 'java -cp {classpath}:. Case {test}'\n[measure]\nfull_matrix = true");
    yard.run(".", RUN);
    let metrics = "out/results_t_30/G-1_1/metrics";
    let mutants = yard.rows(&format!("{metrics}/mutants.csv"));
    assert!(mutants.iter().any(|row| row["killedBy"] == "'=1+1"));
    let kills = yard.rows(&format!("{metrics}/kills.csv"));
    assert!(!kills.is_empty() && kills.iter().all(|row| row["test"] == "'=1+1"));
    yard.run(".", "tiltyard matrix out");
    let matrix = yard.read("out/matrices/G-1/STRONG_MUTATION.csv");
    assert_eq!(
        matrix.lines().filter(|line| line.ends_with(" 1")).count(),
        kills.len()
    );
}
