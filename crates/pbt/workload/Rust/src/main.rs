//! `bst solve STRATEGY PROPERTY TESTS` looks for a counterexample.
//! `bst check FILE PROPERTY` tries the inputs that another language has generated.

mod input;
mod properties;
mod strategies;
mod tally;
mod tree;

use std::error::Error;
use std::rc::Rc;

use input::Input;
use tally::Tally;

fn main() -> Result<(), Box<dyn Error>> {
    let tally = |name: &str| {
        let property = properties::named(name);
        property.map(Tally::new).ok_or("no such property")
    };
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["solve", strategy, property, tests] => {
            let tally = Rc::new(tally(property)?);
            strategies::run(strategy, &tally, tests.parse()?).ok_or("no such strategy")?;
            println!("{}", tally.of_search());
        }
        ["check", file, property] => {
            let inputs = Input::parse_all(&std::fs::read_to_string(file)?);
            let tally = tally(property)?;
            for input in inputs.ok_or("the file is no list of inputs")? {
                if tally.check(&input) == Some(false) {
                    break;
                }
            }
            println!("{}", tally.of_check());
        }
        _ => return Err("usage: bst solve STRATEGY PROPERTY TESTS | check FILE PROPERTY".into()),
    }
    Ok(())
}
