//! Real faults, from a small git history that each test makes for itself.

mod builds;
mod directions;
mod init;

use crate::test_dir::{TestDir, junit_test, skip, succeed};

const PRICE: &str = "shop/src/main/java/p/Price.java";
const TESTS: &str = "shop/src/test/java";
const FAULTY: &str = "package p; public class Price { /* FAULTY */
    public static final int LIMIT = 9;
    public static int discounted(int x) { return x > 100 ? x - 10 : x; }
    public static int removed() { return 1; }
}\n";
const FIXED: &str = "package p; public class Price { /* FIXED */
    public static final int LIMIT = 10;
    public static int discounted(int x) { return x >= 100 ? x - 10 : x; }
    public static int added() { return 1; }
}\n";

impl TestDir {
    /// Runs a script in the repository `shop`, and returns what it prints.
    fn git(&self, script: &str) -> String {
        let mut shell = self.shell("shop", script);
        shell.env("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        succeed(&mut shell).stdout.trim().into()
    }

    /// Commits all changes on a day, under a tag.
    fn commit(&self, tag: &str, day: &str, message: &str) {
        let date = format!("{day}T12:00:00");
        self.git(&format!(
            "git add -A; GIT_COMMITTER_DATE={date} git commit -q --date {date} -m '{message}'; git tag {tag}"
        ));
    }

    fn add_test(&self, folder: &str, class: &str, claim: &str) {
        self.write(&format!("{folder}/{class}.java"), junit_test(class, claim));
    }

    /// The names of the tests in one list of a run's `metrics.json`.
    fn listed(&self, run: &str, list: &str) -> Vec<String> {
        let metrics = self.json(&format!("out/results_{run}/metrics/metrics.json"));
        let tests = metrics.pointer(list).and_then(|it| it.as_array().cloned());
        Vec::from_iter(
            tests
                .into_iter()
                .flatten()
                .map(|it| it["test"].as_str().unwrap().into()),
        )
    }
}

/// An empty repository `shop`, unless git is missing.
fn repository() -> Option<TestDir> {
    if tiltyard_files::find_on_path("git").is_none() {
        skip("git");
        return None;
    }
    let dir = TestDir::empty();
    // With this, its commits and their proofs are new to the cache.
    dir.write("shop/src/test/resources/where.txt", dir.path("").as_str());
    dir.write("shop/.gitattributes", "src/test export-ignore\n");
    dir.git("git init -q");
    Some(dir)
}

/// The tags `start`, then `fix`, then `feature`, which only adds a method, and `broken`.
fn history() -> Option<TestDir> {
    let dir = repository()?;
    dir.write(PRICE, FAULTY);
    dir.add_test(TESTS, "PriceTest", "p.Price.discounted(5) == 5");
    dir.add_test(TESTS, "OtherTest", "p.Price.discounted(6) == 6");
    dir.commit("start", "2020-01-01", "Start");
    dir.write(PRICE, FIXED);
    dir.add_test(
        TESTS,
        "Report7Test",
        "p.Price.discounted(100) == 90 /* TRIGGER */",
    );
    dir.commit(
        "fix",
        "2024-03-01",
        "No discount at 100\n\nSigned-off-by: test",
    );
    dir.edit(
        PRICE,
        "/* FIXED */",
        "/* FIXED */ public static int more() { return 2; }",
    );
    dir.add_test(TESTS, "MoreTest", "p.Price.more() == 2");
    dir.commit("feature", "2024-04-01", "Add more");
    dir.edit(PRICE, "return 2;", "return two;");
    dir.add_test(TESTS, "MoreTest", "p.Price.more() > 1");
    dir.commit("broken", "2024-05-01", "Name the number");
    Some(dir)
}

/// Writes a campaign without mutants.
fn campaign(dir: &TestDir, subjects_and_tools: &str) {
    let text = format!("budgets = 30\n[measure]\nskip_mutation = true\n{subjects_and_tools}");
    dir.write("tiltyard.toml", text);
}

const DEVELOPERS: &str = "[[tool]]\nname = 'people'\ndriver = 'developers'\nonly = '{name}Test'\n";
