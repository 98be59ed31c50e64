//! The symbols that a native file needs from others.

use crate::format::{Options, Want};
use crate::graph::{Graph, Sort};
use crate::model::Model;

/// The names that come from one library, or from wherever the loader finds them.
pub type Imports = Vec<(Option<String>, Vec<String>)>;

/// Which code uses an import is not known, so the file as a whole does.
pub fn add(imports: &Imports, want: Want, options: &Options, model: &mut Model) {
    let mut graph = Graph::default();
    for (library, names) in imports {
        let owner = library.as_ref().map(|name| graph.symbol(Sort::Library, None, name));
        for name in names {
            graph.import(owner, name);
            if want == Want::Items && options.wants("import") {
                let item = model.item("import", name, None);
                library.as_deref().inspect(|library| _ = item.with("from", *library));
            }
        }
    }
    model.graph = graph;
}
