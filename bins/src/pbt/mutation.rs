//! `tiltyard pbt mutation`.

use camino::Utf8PathBuf;
use tiltyard_pbt::{Mutations, Variant};

use crate::console::{note, printable, say};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Mutation {
    /// Prints each variant: its file and line, its name, its block and whether it is active
    #[command(after_help = "Example: tiltyard pbt mutation list --path workloads/Rust/bst")]
    List {
        /// Print it as JSON
        #[arg(long)]
        json: bool,

        #[command(flatten)]
        search: SearchArgs,
    },
    /// Switches variants on, each in the first block that has it
    #[command(
        after_help = "Example: tiltyard pbt mutation set delete_turns_left --path workloads/Rust/bst"
    )]
    Set {
        /// The variants' names
        #[arg(required = true, value_delimiter = ',')]
        names: Vec<String>,

        #[command(flatten)]
        search: SearchArgs,
    },
    /// Makes the correct code active in every block
    #[command(after_help = "Example: tiltyard pbt mutation reset")]
    Reset {
        #[command(flatten)]
        search: SearchArgs,
    },
}

#[derive(Debug, clap::Args)]
pub(super) struct SearchArgs {
    /// A folder to search, or one file
    #[arg(long, short, default_value = ".")]
    path: Utf8PathBuf,

    /// Search only this language's files
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
}

impl Mutation {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let (Self::List { search, .. } | Self::Set { search, .. } | Self::Reset { search }) = &self;
        let mut mutations = Mutations::find(&search.path, search.language.as_deref())?;
        match &self {
            Self::List { json: true, .. } => {
                say(serde_json::to_string_pretty(&mutations.variants())?)
            }
            Self::List { .. } => mutations.variants().iter().for_each(show),
            Self::Set { names, .. } => {
                mutations.set(names)?;
                mutations.save()?;
                let variants = mutations.variants();
                for variant in variants.iter().filter(|one| names.contains(&one.name)) {
                    if variant.active {
                        show(variant);
                    } else {
                        let Variant { file, name, .. } = variant;
                        note(format_args!(
                            "{file} also has {name}, and is left as it is; --path chooses"
                        ));
                    }
                }
            }
            Self::Reset { .. } => {
                mutations.reset()?;
                say(format_args!("{} file(s) reset", mutations.save()?.len()));
            }
        }
        if mutations.variants().is_empty() {
            note(format_args!(
                "no block of mutations and no patch is in {}",
                search.path
            ));
        }
        Ok(())
    }
}

fn show(variant: &Variant) {
    let mut line = format!("{}:{}  {}", variant.file, variant.line, variant.name);
    if !variant.block.is_empty() {
        line += &format!("  in {}", variant.block);
    }
    if !variant.tags.is_empty() {
        line += &format!("  [{}]", variant.tags.join(", "));
    }
    if variant.active {
        line += "  active";
    }
    say(printable(&line));
}
