//! The views of `size` and `diff`, and what each needs.

use crate::analysis::Layout;
use crate::model::Want;
use crate::model::outline::PACKAGES;
use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum By {
    /// Folders and files, then the parts of each file's format
    Structure,
    /// The parts of the format, summed over all files
    Section,
    /// Assembly, then package, namespace or crate, then type, then method; `assembly` means the same
    #[value(alias = "assembly")]
    Owner,
    /// Owners from the package down; `namespace` and `crate` mean the same
    #[value(aliases = ["namespace", "crate"])]
    Package,
    /// Owners from the type down
    Type,
    /// A flat list of methods; `function` means the same
    #[value(alias = "function")]
    Method,
    /// Each generic function with its instances
    Generic,
    /// The source files of a Wasm module, from its DWARF or its source map
    Source,
    /// A class in two archives, identical files and identical functions
    Duplicate,
    /// Each package, type, method or function with all that would go with it
    Retained,
}

impl By {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn want(self) -> Want {
        match self {
            By::Structure | By::Section | By::Source => Want::Structure,
            _ => Want::Owners,
        }
    }

    pub fn layout(self) -> Layout {
        match self {
            By::Structure | By::Retained => Layout::Files,
            By::Duplicate => Layout::Duplicates,
            _ => Layout::Joined,
        }
    }

    pub fn joins_files(self) -> bool {
        self.layout() != Layout::Files
    }

    /// The kinds of node that it makes the top level, if it regroups the tree that was read.
    pub fn kinds(self) -> &'static [&'static str] {
        match self {
            By::Package => &PACKAGES,
            By::Type => &["type"],
            By::Method => &["method", "function"],
            By::Generic => &["generic"],
            _ => &[],
        }
    }

    /// The plainest view for which the input is read in the same way.
    pub fn reads_as(self) -> By {
        match self {
            By::Section => By::Structure,
            By::Duplicate => By::Owner,
            other => other.basis(),
        }
    }

    /// The view that shows the tree from which this one is made.
    pub fn basis(self) -> By {
        if matches!(self, By::Package | By::Type | By::Method) { By::Owner } else { self }
    }
}
