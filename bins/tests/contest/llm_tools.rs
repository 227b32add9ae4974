//! What tools that call a language model need: secrets, mounts, devices, wrappers and the network.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiltyard_supervisor::{Layer, Layers};

use crate::drivers::{campaign, measured};
use crate::test_dir::{Output, RUN, TestDir, has_python, output_of, skip, succeed};

const KEY: &str = "sk-7Qw/x9Zr4TmB2vLp";

fn is_sandboxed() -> bool {
    Layers::from_env().unwrap().has(Layer::Bubblewrap)
}

/// Runs a binary that must succeed, and must leave no part of the key below `out` or on the screen.
fn with_key(dir: &TestDir, folder: &str, line: &str, out: &str) -> Output {
    let mut command = dir.command(folder, line);
    let output = succeed(command.env("API_KEY", KEY).env("OPENAI_API_KEY", KEY));
    for part in [&KEY[..6], &KEY[10..]] {
        assert!(!format!("{output:?}").contains(part), "{output:?}");
        assert_eq!(dir.files_containing(out, part), [""; 0]);
    }
    output
}

#[test]
fn a_secret_is_in_no_file_however_the_tool_spills_it() {
    let leak = r#"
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
        [[tool]]\nname = 'command'\ngenerate = '{here}/leak'\nsecrets = 'API_KEY'\nenv = { MODEL = 'small', N = 3 }";
    let dir = campaign(30, tools);
    dir.script(
        "leak",
        &format!("{leak}\necho \"bad key $API_KEY\"; exit 1"),
    );
    dir.script(
        "runtool/runtool",
        &format!("{leak}\necho CLASSPATH; echo 2; echo \"$API_KEY\"; echo READY; sleep 9"),
    );
    let output = with_key(&dir, ".", RUN, "out");
    output.assert_stderr("temp/testcases/T.java held a secret");
    let run = "out/results_command_30/G-1_1";
    let stars = "*".repeat(KEY.len());
    let record = dir.json(&format!("{run}/generation.json"));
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
        dir.read(&format!("{run}/metrics/metrics.json"))
            .contains(&stars)
    );
    let variables = dir.read(&format!("{run}/temp/data/env"));
    assert!(
        ["MODEL=small\n", "N=3\n"]
            .iter()
            .all(|own| variables.contains(own))
            && !variables.contains("OPENAI")
    );
    assert_eq!(
        measured(&dir, "results_runtool_30/G-1_1", "ending brokenTests"),
        "protocol 1"
    );

    dir.write(
        "tiltyard.toml",
        format!("# {KEY}\n{}", dir.read("tiltyard.toml")),
    );
    let output = output_of(dir.command(".", RUN).env("API_KEY", KEY));
    output.assert_stderr("line 1: this line holds the value of the secret API_KEY");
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
    let dir = campaign(
        1,
        &[
            &entry("limited", "max_parallel = 1"),
            &entry("greedy", "gpus = 1"),
            late,
        ]
        .concat(),
    );
    dir.write(
        "tiltyard.toml",
        format!("runs = 4\n{}", dir.read("tiltyard.toml")),
    );
    let hold = r#"[ "$AT" = "$PWD" ]; [ "$GPUS" = "$CUDA_VISIBLE_DEVICES" ]; mkdir "$1$GPUS"; sleep 0.2; rmdir "$1$GPUS""#;
    dir.script("hold", hold);
    let output = output_of(
        dir.command(".", &format!("{RUN} --jobs 12 --uncontained"))
            .env("CUDA_VISIBLE_DEVICES", "3,5"),
    );
    output.assert_stderr("is up to its wrapper");
    let records = |tool| {
        [1, 2, 3, 4].map(|run| dir.json(&format!("out/results_{tool}_1/G-1_{run}/generation.json")))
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
        dir.path("out/results_late_1/G-1_1/temp/testcases/early")
            .exists()
    );
    assert_eq!(dir.processes(), [""; 0]);
}

#[test]
fn a_tool_finds_its_folder_where_it_hard_codes_it_and_its_mounts_read_only() {
    if !is_sandboxed() {
        return skip("bubblewrap");
    }
    let dir = TestDir::new();
    let models = camino_tempfile::tempdir().unwrap();
    std::fs::write(models.path().join("weights"), "heavy").unwrap();
    dir.add_tool("good");
    dir.write("good/lib/a.jar", "PK");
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
            tool = dir.path("good"),
        );
        dir.script("good/runtool", &body);
        dir.run(
            "good",
            &format!(
                "contest_generate_tests t{budget} 1 1 {budget}0 --mount-at {at} --mount {}{view}",
                models.path()
            ),
        );
        let run = format!("good/results_t{budget}_{budget}0/G_1");
        assert_eq!(
            dir.json(&format!("{run}/generation.json"))["extra_classpath"],
            json!(["extra/lib/a.jar"])
        );
        let found = ["weights", "seen", "writable"]
            .map(|file| dir.read(&format!("{run}/temp/data/{file}")));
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
    let output = dir.try_run(
        "good",
        "contest_generate_tests t 1 1 9 --mount-at /x --layers keeper",
    );
    output.assert_stderr("`mount_at` needs bubblewrap");
}

#[test]
fn each_class_of_one_process_reports_its_own_usage() {
    let dir = TestDir::new();
    dir.add_tool("good");
    dir.edit("benchmarks.list", "p.Gauge", "p.A, p.B, p.C");
    let answer = |tokens: &str| format!("read -r _; read -r _; {tokens} echo READY\n");
    let spend = |tokens| {
        answer(&format!(
            "echo '{{\"tokens\": {tokens}}}' > temp/data/usage.json;"
        ))
    };
    dir.script(
        "good/runtool",
        &format!(
            ". ./protocol.sh; opening; echo READY\n{}{}{}",
            spend(1),
            answer(""),
            spend(3)
        ),
    );
    dir.run("good", "contest_generate_tests t 1 1 30 --multi-class");
    let usage = [1, 2, 3].map(|class| {
        dir.json(&format!("good/results_t_30/G-{class}_1/generation.json"))["usage"].clone()
    });
    assert_eq!(
        usage,
        [json!({"tokens": 1}), Value::Null, json!({"tokens": 3})]
    );
}

/// As the status of a reply: the request gets none.
const NEVER: &str = "never";

/// Gives these replies in turn on loopback. Returns its URL, and the requests that it has had.
fn mock_server(replies: Vec<(&'static str, String)>) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let received = Arc::<Mutex<Vec<_>>>::default();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let requests = received.clone();
    std::thread::spawn(move || {
        for (status, reply) in replies {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let mut request = String::new();
            while stream.read_line(&mut request).unwrap() > 2 {}
            let length = request
                .lines()
                .find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
            (&mut stream)
                .take(length.unwrap())
                .read_to_string(&mut request)
                .unwrap();
            received.lock().unwrap().push(request);
            if status == NEVER {
                // Waits until the client has gone.
                drop(stream.read_line(&mut String::new()));
                continue;
            }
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
    if !has_python() {
        return skip("python3");
    }
    let answer = |call: &str| {
        let test = format!(
            "package p;\npublic class GaugeLlmTest {{ @org.junit.Test public void t() {{ org.junit.Assert.assertEquals(6, Gauge.{call}(3)); }} }}"
        );
        let message = json!({"content": format!("Here it is:\n```java\n{test}\n```\nDone.")});
        ("200 OK", json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}).to_string())
    };
    let (url, requests) = mock_server(vec![
        ("429 Too Many Requests\r\nRetry-After: 1", String::new()),
        ("200 OK", format!("{{\"choices\": [ {KEY}")),
        answer("double"),
        answer("twice"),
    ]);
    let tool = format!(
        "src = 'subject/src'\n[[tool]]\nname = 'llm'\ndir = 'llm'\nnetwork = true\nsecrets = 'OPENAI_API_KEY'
        env = {{ OPENAI_BASE_URL = '{url}', MODEL = 'small', INPUT_PRICE = 500, OUTPUT_PRICE = 10000.0 }}"
    );
    let dir = campaign(60, &tool);
    dir.copy_fixture("subject/p/Gauge.java", "subject/src/p/Gauge.java");
    dir.run(".", "tiltyard init tool llm --example llm");
    if is_sandboxed() {
        let line = format!(
            "contest_generate_tests llm 1 1 2 --env OPENAI_BASE_URL={url} --env MODEL=small --secret OPENAI_API_KEY"
        );
        with_key(&dir, "llm", &line, "llm");
        assert!(
            dir.read("llm/results_llm_2/G_1/log_detailed.txt")
                .contains("cannot reach the endpoint")
        );
        assert_eq!(requests.lock().unwrap().len(), 0);
    } else {
        skip("bubblewrap, for the part without the network");
    }

    with_key(&dir, ".", RUN, "out");
    assert_eq!(
        measured(
            &dir,
            "results_llm_60/G-1_1",
            "ending testcaseNumber mutantsKilled"
        ),
        "ok 1 2"
    );
    let record = dir.json("out/results_llm_60/G-1_1/generation.json");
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

#[test]
fn the_llm_example_does_what_each_kind_of_reply_calls_for() {
    if !has_python() {
        return skip("python3");
    }
    let reply = |choice: Value| {
        let usage = json!({"prompt_tokens": 1, "completion_tokens": 1});
        (
            "200 OK",
            json!({"choices": [choice], "usage": usage}).to_string(),
        )
    };
    let error = |text: &str| {
        (
            "400 Bad Request",
            json!({"error": {"message": text}}).to_string(),
        )
    };
    let refusal = reply(json!({"message": {"content": null, "refusal": "I will not"}}));
    let too_long = reply(json!({"message": {"content": null}, "finish_reason": "length"}));
    let no_test = reply(json!({"message": {"content": "Sorry"}}));
    let cases = [
        (
            vec![error("Unknown name \"seed\""), refusal],
            "refuses: I will not",
            json!(2.0),
        ),
        (vec![too_long], "its limit of tokens", json!(2.0)),
        (
            vec![error("context is too long")],
            "context is too long",
            json!(0.0),
        ),
        (
            vec![no_test, (NEVER, String::new())],
            "the budget ended",
            Value::Null,
        ),
    ];
    let dir = TestDir::new();
    dir.copy_fixture("subject/p/Gauge.java", "subject/src/p/Gauge.java");
    dir.run(".", "tiltyard init tool llm --example llm");
    for (number, (replies, logged, cost)) in cases.into_iter().enumerate() {
        let count = replies.len();
        let (url, requests) = mock_server(replies);
        let prices = "--env INPUT_PRICE=1000000 --env OUTPUT_PRICE=1000000";
        let flags = format!("--network --env OPENAI_BASE_URL={url} --env MODEL=m {prices}");
        dir.run(
            "llm",
            &format!("contest_generate_tests t{number} 1 1 15 {flags}"),
        );

        let run = format!("llm/results_t{number}_15/G_1");
        let log = dir.read(&format!("{run}/log_detailed.txt"));
        assert!(log.contains(logged), "{log}");
        let usage = &dir.json(&format!("{run}/generation.json"))["usage"];
        assert!(
            usage["requests"] == count && usage["cost"] == cost,
            "{usage}"
        );
        let has_seed = requests.lock().unwrap()[count - 1].contains("\"seed\"");
        assert_eq!(has_seed, number > 0);
    }
}

#[test]
fn with_feedback_the_llm_example_tells_the_model_what_it_missed_and_keeps_its_best_test() {
    if !has_python() {
        return skip("python3");
    }
    let answer = |claims: &[&str]| {
        let tests = claims.iter().enumerate().map(|(number, claim)| {
            format!("@org.junit.Test public void t{number}() {{ org.junit.Assert.assertTrue(Gauge.{claim}); }}\n")
        });
        let test = format!(
            "```java\npackage p;\npublic class GaugeLlmTest {{\n{}}}\n```",
            String::from_iter(tests)
        );
        (
            "200 OK",
            json!({"choices": [{"message": {"content": test}}]}).to_string(),
        )
    };
    let weak = ["twice(3) == 6", "twice(1) == 0"];
    let best = ["twice(3) == 6", "clamp(5) == 5"];
    let (url, requests) = mock_server(vec![
        answer(&["triple(1) == 3"]),
        answer(&weak),
        answer(&best),
        answer(&weak),
        answer(&weak),
    ]);
    let tool = format!(
        "src = 'subject/src'\n[[tool]]\nname = 'llm'\ndir = 'llm'\nnetwork = true\nfeedback = true
        env = {{ OPENAI_BASE_URL = '{url}', MODEL = 'small' }}"
    );
    let dir = campaign(200, &tool);
    dir.copy_fixture("subject/p/Gauge.java", "subject/src/p/Gauge.java");
    dir.run(".", "tiltyard init tool llm --example llm");
    dir.run(".", RUN);

    assert_eq!(
        measured(
            &dir,
            "results_llm_200/G-1_1",
            "ending brokenTests mutantsKilled"
        ),
        "ok 0 4"
    );
    assert_eq!(
        dir.json("out/results_llm_200/G-1_1/generation.json")["usage"]["feedback_calls"],
        5
    );
    let last = requests.lock().unwrap().pop().unwrap();
    for part in [
        "Line 3 does not compile",
        "p.GaugeLlmTest#t1 fails",
        "No passing test runs line 13 (return x;)",
    ] {
        assert!(last.contains(part), "{part}: {last}");
    }
}
