//! Times a tool's calls of `$TILTYARD_FEEDBACK`, as the tool sees them.

use std::fs;

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde_json::Value;

use crate::binaries::{command, start_cold, time};
use crate::files::write;

const CALLS: usize = 11;
const CAMPAIGN: &str = r#"
budgets = 300
[measure]
mutant_sample = 100
[[subject]]
id = "CODEC"
maven = "commons-codec:commons-codec:1.17.0"
classes = "org.apache.commons.codec.language.Metaphone"
[[tool]]
name = "without-mutants"
generate = "bash {here}/tool.sh {here}/WordsTest.java"
feedback = true
[[tool]]
name = "with-mutants"
generate = "bash {here}/tool.sh {here}/WordsTest.java"
feedback = true
sees_mutants = true
"#;
/// Words and their codes. The last is wrong, since a tool's tests seldom all pass.
const WORDS: &str = "knight=NT wright=RT xenon=SNN white=WT thumb=0M science=SNS church=KRX \
    cia=X judge=JJ dog=TK ghost=KST sign=SN gem=JM phone=FN quick=KK shine=XN nation=NXN \
    box=BKS zebra=SBR wrong=WRONG";

pub(super) fn run(dir: &Utf8Path) -> Result<()> {
    let tests = WORDS.split(' ').filter_map(|pair| pair.split_once('=')).map(|(word, code)| {
        format!("@Test void {word}() {{ assertEquals(\"{code}\", new Metaphone().encode(\"{word}\")); }}\n")
    });
    let imports = "import org.apache.commons.codec.language.Metaphone;\nimport org.junit.jupiter.api.Test;\n\
        import static org.junit.jupiter.api.Assertions.*;";
    write(
        &dir.join("WordsTest.java"),
        format!(
            "{imports}\nclass WordsTest {{\n{}}}\n",
            String::from_iter(tests)
        ),
    )?;
    // Each call gets another text, as it would from a model.
    let tool = format!(
        "for call in $(seq {CALLS}); do
            {{ cat \"$1\"; echo \"// $call\"; }} >temp/testcases/WordsTest.java
            from=$EPOCHREALTIME; $TILTYARD_FEEDBACK >temp/data/reply.json; echo $from $EPOCHREALTIME >>temp/data/times
        done"
    );
    write(&dir.join("tool.sh"), tool)?;
    write(&dir.join("tiltyard.toml"), CAMPAIGN)?;
    start_cold()?;
    time(&mut command(dir, "tiltyard run --out out --jobs 1")?)?;

    for tool in ["without-mutants", "with-mutants"] {
        let data = dir.join(format!("out/results_{tool}_300/CODEC-1_1/temp/data"));
        let mut seconds = Vec::new();
        for line in fs::read_to_string(data.join("times"))?.lines() {
            let (from, to) = line.split_once(' ').context("a line lacks a time")?;
            seconds.push(to.parse::<f64>()? - from.parse::<f64>()?);
        }
        let first = seconds.remove(0);
        seconds.sort_by(f64::total_cmp);
        let reply: Value = serde_json::from_slice(&fs::read(data.join("reply.json"))?)?;
        println!(
            "{tool}: first {first:.2} s, then median {:.2} s and at most {:.2} s; {} of {} tests pass; mutants {}",
            seconds[seconds.len() / 2],
            seconds[seconds.len() - 1],
            reply["passed"],
            reply["tests"],
            reply["mutants"]
        );
    }
    Ok(())
}
