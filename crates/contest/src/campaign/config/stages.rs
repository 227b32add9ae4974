//! The order of a campaign's tools: a dynamic tool runs after the tool whose tests it is given.

use std::collections::HashMap;
use tiltyard_files::nearest;

use super::problems::Problems;
use super::tool::{DEVELOPERS, ToolConfig};

/// Gives each tool its stage, and leaves out those that could never start. Unless the file's
/// tools `are_all_valid`, an unknown name may be that of a tool with a mistake, and is not reported.
pub(super) fn order(tools: &mut Vec<ToolConfig>, are_all_valid: bool, problems: &Problems) {
    let names = Vec::from_iter(tools.iter().map(|tool| tool.name.as_str()));
    let index_of = HashMap::<_, _>::from_iter(names.iter().copied().zip(0..));
    let source = |index: usize| {
        let given = tools[index].given.as_ref()?;
        index_of.get(given.value.as_str()).copied()
    };
    // `None` until a tool is visited, and then `Some(None)` if it can never start.
    let mut stages: Vec<Option<Option<usize>>> = vec![None; tools.len()];
    for start in 0..tools.len() {
        // Follows `given` up to a tool that was visited before. Marking those on the way ends a cycle.
        let mut chain = Vec::new();
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| stages[index].is_none()) {
            stages[index] = Some(None);
            chain.push(index);
            next = source(index);
        }
        let Some(&last) = chain.last() else { continue };
        let first_stage = match (&tools[last].given, next) {
            (None, _) => Some(0),
            (Some(given), None) if given.value == DEVELOPERS => Some(1),
            (Some(given), None) => {
                let others = names.iter().copied().filter(|name| *name != names[last]);
                let name = &given.value;
                let nearest = nearest(&given.value, others.chain([DEVELOPERS]));
                if are_all_valid {
                    problems.add(
                        given.line,
                        format_args!(
                            "there is no tool `{name}` to start from; the nearest is \"{nearest}\""
                        ),
                    );
                }
                None
            }
            (Some(given), Some(met)) => {
                if let Some(from) = chain.iter().position(|&index| index == met) {
                    let cycle = [last].into_iter().chain(chain[from..].iter().copied());
                    let names = Vec::from_iter(cycle.map(|index| names[index]));
                    problems.add(given.line, format_args!("`given` goes round in a cycle ({}); let one of them start from a static tool, or from none", names.join(" from ")));
                }
                stages[met].flatten().map(|stage| stage + 1)
            }
        };
        for (later, &index) in chain.iter().rev().enumerate() {
            stages[index] = Some(first_stage.map(|stage| stage + later));
        }
    }
    let mut stages = stages.into_iter().map(Option::flatten);
    tools.retain_mut(|tool| {
        let stage = stages.next().flatten();
        stage.inspect(|&stage| tool.stage = stage).is_some()
    });
}
