//! What tools with a model behind them need: secrets, mounts, devices, wrappers and the network.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiltyard_supervisor::{Layer, Layers};

use crate::drivers::{RUN, campaign, measured, script};
use crate::yard::{Said, Yard, fixture, hear, skip};

const KEY: &str = "sk-7Qw/x9Zr4TmB2vLp";

fn is_sandboxed() -> bool {
    Layers::from_env().unwrap().has(Layer::Bubblewrap)
}

/// Runs a binary that must succeed, and must leave no part of the key below `out` or on the screen.
fn with_key(yard: &Yard, dir: &str, line: &str, out: &str) -> Said {
    let said = hear(
        yard.command(dir, line)
            .env("API_KEY", KEY)
            .env("OPENAI_API_KEY", KEY),
    );
    assert_eq!(said.code, Some(0), "{said:?}");
    let mut texts = vec![("the screen".to_owned(), format!("{said:?}"))];
    for entry in walkdir::WalkDir::new(yard.path(out)).into_iter().flatten() {
        let (path, bytes) = (
            entry.path().display(),
            std::fs::read(entry.path()).unwrap_or_default(),
        );
        texts.push((
            path.to_string(),
            format!("{path} {}", String::from_utf8_lossy(&bytes)),
        ));
    }
    for (place, text) in texts {
        assert!(
            !text.contains(&KEY[..6]) && !text.contains(&KEY[10..]),
            "{place}"
        );
    }
    said
}

#[test]
fn a_secret_is_in_no_file_however_the_tool_spills_it() {
    let spill = r#"
        printf 'key %s' "${API_KEY%????????}" >&2; sleep 0.1; echo "${API_KEY#???????????}" >&2
        i=0; while [ $i -lt 200 ]; do printf %s "$API_KEY" >&2; i=$((i + 1)); done
        echo "said $API_KEY"
        echo "public class T { @org.junit.Test public void t() { org.junit.Assert.fail(\"$API_KEY\"); } }" > temp/testcases/T.java
        echo "class U { $API_KEY }" > temp/testcases/U.java
        { head -c 65530 /dev/zero; echo "$API_KEY"; } > big
        mkdir -p "temp/data/$API_KEY"; ln -s x "temp/data/$API_KEY/link"; env > temp/data/env
        echo "{\"tokens\": 5, \"$API_KEY\": \"x\"}" > temp/data/usage.json
    "#;
    let tools = "[limits]\noutput = '1kB'
        [[tool]]\nname = 'runtool'\ndir = 'runtool'\nsecrets = 'API_KEY'
        [[tool]]\nname = 'command'\ngenerate = '{here}/spill'\nsecrets = 'API_KEY'\nenv = { MODEL = 'small', N = 3 }";
    let yard = campaign(30, tools);
    script(
        &yard,
        "spill",
        &format!("{spill}\necho \"bad key $API_KEY\"; exit 1"),
    );
    script(
        &yard,
        "runtool/runtool",
        &format!("{spill}\necho CLASSPATH; echo 2; echo \"$API_KEY\"; echo READY; sleep 9"),
    );
    let said = with_key(&yard, ".", RUN, "out");
    assert!(
        said.stderr.contains("temp/testcases/T.java held a secret"),
        "{said:?}"
    );
    let (run, stars) = ("out/results_command_30/G-1_1", "*".repeat(KEY.len()));
    let record = yard.json(&format!("{run}/generation.json"));
    assert_eq!(
        (&record["ending"], &record["usage"]),
        (&json!("crash"), &json!({"tokens": 5}))
    );
    assert!(
        record["detail"]
            .as_str()
            .unwrap()
            .ends_with(&format!("status 1 (it said: bad key {stars})"))
    );
    assert!(
        yard.read(&format!("{run}/metrics/metrics.json"))
            .contains(&stars)
    );
    let variables = yard.read(&format!("{run}/temp/data/env"));
    assert!(
        ["MODEL=small\n", "N=3\n"]
            .iter()
            .all(|own| variables.contains(own))
            && !variables.contains("OPENAI")
    );
    assert_eq!(
        measured(&yard, "results_runtool_30/G-1_1", "ending brokenTests"),
        "protocol 1"
    );

    yard.write(
        "tiltyard.toml",
        format!("# {KEY}\n{}", yard.read("tiltyard.toml")),
    );
    let said = hear(yard.command(".", RUN).env("API_KEY", KEY));
    assert!(
        said.stderr
            .contains("line 1: this line holds the value of the secret API_KEY"),
        "{said:?}"
    );
}

#[test]
fn runs_keep_to_max_parallel_and_to_their_own_gpus_and_a_late_command_is_stopped() {
    // Each holds a folder for as long as it runs, which an uncontained wrapper lets it make outside its own.
    let entry = |name: &str, more: &str| {
        format!(
            "[[tool]]\nname = '{name}'\ngenerate = '{{here}}/hold {{here}}/{name}'\nwrapper = 'env AT={{dir}} GPUS={{gpus}}'\n{more}\n"
        )
    };
    let late =
        "[[tool]]\nname = 'late'\ngenerate = ['sh', '-c', ': > \"$0/early\"; sleep 60', '{out}']\n";
    let yard = campaign(
        1,
        &[
            &entry("limited", "max_parallel = 1"),
            &entry("greedy", "gpus = 1"),
            late,
        ]
        .concat(),
    );
    yard.write(
        "tiltyard.toml",
        format!("runs = 4\n{}", yard.read("tiltyard.toml")),
    );
    let hold = r#"[ "$AT" = "$PWD" ]; [ "$GPUS" = "$CUDA_VISIBLE_DEVICES" ]; mkdir "$1$GPUS"; sleep 0.2; rmdir "$1$GPUS""#;
    script(&yard, "hold", hold);
    let said = hear(
        yard.command(".", &format!("{RUN} --jobs 12 --uncontained"))
            .env("CUDA_VISIBLE_DEVICES", "3,5"),
    );
    assert!(said.stderr.contains("is up to its wrapper"), "{said:?}");
    let records = |tool| {
        [1, 2, 3, 4]
            .map(|run| yard.json(&format!("out/results_{tool}_1/G-1_{run}/generation.json")))
    };
    for record in [records("limited"), records("greedy")].concat() {
        assert_eq!(record["ending"], "ok", "{record}");
        assert_eq!(
            record["containment"]["not_enforced"],
            json!(["network", "writes", "reads", "signals"])
        );
    }
    let used = records("greedy").map(|record| record["gpus"].clone());
    assert!(
        used.contains(&json!(["3"])) && used.contains(&json!(["5"])),
        "{used:?}"
    );
    let [late, ..] = records("late");
    assert!(
        late["ending"] == "timeout" && late["generation_ms"].as_u64() >= Some(2000),
        "{late}"
    );
    assert!(
        yard.path("out/results_late_1/G-1_1/temp/testcases/early")
            .exists()
    );
    assert_eq!(yard.processes(), [""; 0]);
}

#[test]
fn a_tool_finds_its_folder_where_it_hard_codes_it_and_its_mounts_read_only() {
    if !is_sandboxed() {
        return skip("bubblewrap");
    }
    let (yard, models) = (Yard::new(), camino_tempfile::tempdir().unwrap());
    std::fs::write(models.path().join("weights"), "heavy").unwrap();
    yard.enter("sound");
    yard.write("sound/lib/a.jar", "PK");
    for (budget, at, view) in [
        (1, "/no-such-top/tool", ""),
        (2, "/usr/no-such-folder", " --copy"),
        (3, "/tmp/tool", " --in-place"),
    ] {
        let body = format!(
            ". {at}/protocol.sh; opening; printf 'CLASSPATH\\n1\\n{at}/lib/a.jar\\n'; challenge
             cp {models}/weights {at}/temp/data; ls -d \"{tool}\"/results_*/* ./results_*/* > temp/data/seen || :
             for dir in {models} {at}/..; do touch $dir/x && echo $dir; done > temp/data/writable || :; echo READY",
            models = models.path(),
            tool = yard.path("sound"),
        );
        script(&yard, "sound/runtool", &body);
        yard.run(
            "sound",
            &format!(
                "contest_generate_tests t{budget} 1 1 {budget}0 --mount-at {at} --mount {}{view}",
                models.path()
            ),
        );
        let run = format!("sound/results_t{budget}_{budget}0/G_1");
        assert_eq!(
            yard.json(&format!("{run}/generation.json"))["extra_classpath"],
            json!(["extra/lib/a.jar"])
        );
        let found = ["weights", "seen", "writable"]
            .map(|file| yard.read(&format!("{run}/temp/data/{file}")));
        assert_eq!(
            found,
            [
                "heavy",
                "",
                if at == "/tmp/tool" {
                    "/tmp/tool/..\n"
                } else {
                    ""
                }
            ]
        );
    }
    let said = yard.attempt(
        "sound",
        "contest_generate_tests t 1 1 9 --mount-at /x --layers keeper",
    );
    assert!(
        said.stderr.contains("`mount_at` needs bubblewrap"),
        "{said:?}"
    );
}

#[test]
fn each_class_of_one_process_reports_its_own_usage() {
    let yard = Yard::new();
    yard.enter("sound");
    yard.write(
        "benchmarks.list",
        yard.read("benchmarks.list")
            .replace("p.Gauge", "p.A, p.B, p.C"),
    );
    let answer = |tokens: &str| format!("read -r _; read -r _; {tokens} echo READY\n");
    let spend = |tokens| {
        answer(&format!(
            "echo '{{\"tokens\": {tokens}}}' > temp/data/usage.json;"
        ))
    };
    script(
        &yard,
        "sound/runtool",
        &format!(
            ". ./protocol.sh; opening; echo READY\n{}{}{}",
            spend(1),
            answer(""),
            spend(3)
        ),
    );
    yard.run("sound", "contest_generate_tests t 1 1 30 --multi-class");
    let usage = [1, 2, 3].map(|class| {
        yard.json(&format!("sound/results_t_30/G-{class}_1/generation.json"))["usage"].clone()
    });
    assert_eq!(
        usage,
        [json!({"tokens": 1}), Value::Null, json!({"tokens": 3})]
    );
}

/// Gives these replies in turn on loopback. Returns its URL, and the requests that it has had.
fn stand_in(replies: Vec<(&'static str, String)>) -> (String, Arc<Mutex<Vec<String>>>) {
    let (listener, heard) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        Arc::<Mutex<Vec<_>>>::default(),
    );
    let (url, requests) = (
        format!("http://{}/v1", listener.local_addr().unwrap()),
        heard.clone(),
    );
    std::thread::spawn(move || {
        for (status, reply) in replies {
            let (mut stream, mut request) =
                (BufReader::new(listener.accept().unwrap().0), String::new());
            while stream.read_line(&mut request).unwrap() > 2 {}
            let length = request
                .lines()
                .find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
            (&mut stream)
                .take(length.unwrap())
                .read_to_string(&mut request)
                .unwrap();
            heard.lock().unwrap().push(request);
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{reply}",
                reply.len()
            )
            .unwrap();
        }
    });
    (url, requests)
}

#[test]
fn the_llm_example_outlasts_bad_replies_and_repairs_its_test_but_only_with_the_network() {
    if std::process::Command::new("python3")
        .arg("--version")
        .output()
        .is_err()
    {
        return skip("python3");
    }
    let answer = |call: &str| {
        let test = format!(
            "package p;\npublic class GaugeLlmTest {{ @org.junit.Test public void t() {{ org.junit.Assert.assertEquals(6, Gauge.{call}(3)); }} }}"
        );
        let message = json!({"content": format!("Here it is:\n```java\n{test}\n```\nDone.")});
        ("200 OK", json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}).to_string())
    };
    let (url, requests) = stand_in(vec![
        ("429 Too Many Requests\r\nRetry-After: 1", String::new()),
        ("200 OK", format!("{{\"choices\": [ {KEY}")),
        answer("double"),
        answer("twice"),
    ]);
    let tool = format!(
        "src = 'subject/src'\n[[tool]]\nname = 'llm'\ndir = 'llm'\nnetwork = true\nsecrets = 'OPENAI_API_KEY'
        env = {{ OPENAI_BASE_URL = '{url}', MODEL = 'small', INPUT_PRICE = 500, OUTPUT_PRICE = 10000.0 }}"
    );
    let yard = campaign(60, &tool);
    yard.write(
        "subject/src/p/Gauge.java",
        std::fs::read(fixture("subject/p/Gauge.java")).unwrap(),
    );
    yard.run(".", "tiltyard init tool llm --example llm");
    if is_sandboxed() {
        let line = format!(
            "contest_generate_tests llm 1 1 2 --env OPENAI_BASE_URL={url} --env MODEL=small --secret OPENAI_API_KEY"
        );
        with_key(&yard, "llm", &line, "llm");
        assert!(
            yard.read("llm/results_llm_2/G_1/log_detailed.txt")
                .contains("cannot reach the endpoint")
        );
        assert_eq!(requests.lock().unwrap().len(), 0);
    } else {
        skip("bubblewrap, for the part without the network");
    }

    with_key(&yard, ".", RUN, "out");
    assert_eq!(
        measured(
            &yard,
            "results_llm_60/G-1_1",
            "ending testcaseNumber mutantsKilled"
        ),
        "ok 1 2"
    );
    let record = yard.json("out/results_llm_60/G-1_1/generation.json");
    let usage = json!({"requests": 4, "failed_requests": 2, "repairs": 1, "prompt_tokens": 200, "completion_tokens": 40, "cost": 0.5});
    assert_eq!(record["usage"], usage);
    assert!(
        record["generation_ms"].as_u64() > Some(1000),
        "it did not wait as it was told"
    );
    let requests = requests.lock().unwrap();
    for part in [
        "POST /v1/chat/completions ",
        &format!("Bearer {KEY}"),
        "\"model\": \"small\"",
        "return x + x;",
    ] {
        assert!(requests[0].contains(part), "{part}: {}", requests[0]);
    }
    assert!(
        requests[3].contains("GaugeLlmTest.java:2: error"),
        "{}",
        requests[3]
    );
}
