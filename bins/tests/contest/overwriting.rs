//! No command replaces what is not Tiltyard's, and nothing is lost or misread on its way.

use std::fs;

use crate::campaigns::campaign_of;
use crate::promises::stored::stored;
use crate::test_dir::RUN;
use crate::test_dir::{TestDir, succeed};

const MINE: &str = "MY OWN RESULTS\n";
const OUT: &str = "campaign/out";

fn unpack(dir: &TestDir, archive: &str, folder: &str) {
    dir.remove(folder);
    fs::create_dir(dir.path(folder)).unwrap();
    succeed(&mut dir.shell(".", &format!("tar xzf {archive} -C {folder}")));
}

#[test]
fn a_file_of_the_users_stays_unless_it_is_named() {
    let dir = stored();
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
        dir.write(file, MINE);
        dir.refuses(line, &[&format!("{file}: Tiltyard did not write it")]);
        assert_eq!(dir.read(file), MINE);
        dir.remove(file);
        if !line.contains("--out new") {
            dir.run(".", line);
            let again = dir.run(".", line).stderr;
            assert!(!again.contains("are kept under"), "{again}");
        }
    }
    dir.write("tool/lib/entrants.jar", MINE);
    dir.refuses(
        "tiltyard init tool tool --builtin baseline",
        &["lib/entrants.jar already"],
    );

    for command in [
        "contest_transcript_single",
        "contest_archive_results",
        "tiltyard report",
    ] {
        dir.write("named", MINE);
        dir.run(".", &format!("{command} {OUT} -o named"));
        assert_ne!(fs::read(dir.path("named")).unwrap(), MINE.as_bytes());
        for input in [
            "manifest.json",
            "results_first_30/G-1_1/metrics/transcript.csv",
        ] {
            dir.refuses(
                &format!("{command} {OUT} -o {OUT}/{input}"),
                &["it is part of the results"],
            );
        }
    }
}

#[test]
fn what_juges_steps_replace_is_replaced_and_kept() {
    let dir = stored();
    let transcript = "tool,benchmark,class,run,mutantsKilled\n";
    let scores = "\"\",\"tool\",\"score.sum\"\n";
    dir.write("results.tmp", transcript);
    dir.write("output/final_score.csv", scores);
    dir.refuses(
        "tiltyard run campaign/tiltyard.toml --out .",
        &["final_score.csv: Tiltyard did not"],
    );
    dir.run(".", "contest_transcript_single campaign");
    dir.run(".", "contest_score results.tmp .");
    assert!(dir.read("output/final_score.csv").contains("second"));
    assert_eq!(dir.read("results.tmp.~1~"), transcript);
    assert_eq!(dir.read("output/final_score.csv.~1~"), scores);
}

#[test]
fn a_folder_in_the_place_of_a_new_run_is_set_aside() {
    let dir = campaign_of(&["good"]);
    dir.write("out/results_good_30/G-1_1/notes", MINE);
    dir.run(".", RUN);
    assert_eq!(dir.read("out/.redone/1/results_good_30/G-1_1/notes"), MINE);
    dir.write("good/results_t_30/G_1/notes", MINE);
    dir.run("good", "contest_generate_tests t 1 1 30");
    assert_eq!(dir.read("good/results_t_30/.redone/1/G_1/notes"), MINE);
    dir.write("good/results_t_30/G_1/metrics/notes", MINE);
    dir.run("good", "contest_compute_metrics results_t_30");
    assert_eq!(
        dir.read("good/results_t_30/.redone/2/G_1/metrics/notes"),
        MINE
    );
}

#[test]
fn an_archive_merges_as_its_original_does() {
    let dir = stored();
    let results = format!("{OUT}/results_first_30");
    dir.copy(&format!("{results}/G-1_1"), &format!("{results}/G-1_2"));
    dir.remove(&format!("{results}/G-1_2/metrics"));
    fs::create_dir(dir.path(&format!("{results}/G-1_3"))).unwrap();
    for (folder, rows) in [(OUT, 4), (&results, 3)] {
        dir.run(".", &format!("contest_archive_results {folder}"));
        unpack(&dir, "transcripts.tar.gz", "unpacked");
        dir.run(
            ".",
            &format!("contest_transcript_single {folder} -o original.csv"),
        );
        dir.run(".", "contest_transcript_single unpacked");
        assert_eq!(dir.read("results.tmp"), dir.read("original.csv"));
        assert_eq!(dir.rows("results.tmp").len(), rows);
    }
    let record = format!("{results}/G-1_1/metrics/metrics.json");
    dir.edit(&record, "\"nested\": false", "\"nested\": true");
    dir.run(".", &format!("contest_archive_results {OUT}"));
    unpack(&dir, "transcripts.tar.gz", "unpacked");
    dir.refuses(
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
        let dir = stored();
        let path = dir.path(&format!("{OUT}/results_first_30/G-1_1/metrics/{name}"));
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
        dir.refuses(line, &[name]);
    }
}

#[test]
fn a_tests_name_stays_text_in_every_table() {
    let dir = campaign_of(&[]);
    let case = "public class Case { public static void main(String[] a) { System.exit(p.Gauge.twice(3) == 6 ? 0 : 1); } }";
    dir.write("listed/Case.java", case);
    dir.jdk("javac -cp subject/classes listed/Case.java");
    dir.write("listed/names", "=1+1\n");
    dir.append("[[tool]]\nname = 't'\ndir = 'listed'\ngenerate = 'cp names {out}'\nlist = 'cat {out}/names'
        execute = 'java -cp {classpath}:. Case {test}'\n[measure]\nfull_matrix = true");
    dir.run(".", RUN);
    let metrics = "out/results_t_30/G-1_1/metrics";
    let mutants = dir.rows(&format!("{metrics}/mutants.csv"));
    assert!(mutants.iter().any(|row| row["killedBy"] == "'=1+1"));
    let kills = dir.rows(&format!("{metrics}/kills.csv"));
    assert!(!kills.is_empty() && kills.iter().all(|row| row["test"] == "'=1+1"));
    dir.run(".", "tiltyard matrix out");
    let matrix = dir.read("out/matrices/G-1/STRONG_MUTATION.csv");
    assert_eq!(
        matrix.lines().filter(|line| line.ends_with(" 1")).count(),
        kills.len()
    );
}
