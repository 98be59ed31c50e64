//! Items that must wait for the end of their input: in memory while they are few, and then in a file that has no name.

use crate::model::Items;
use anyhow::{Context, Result};
use borsh::{BorshDeserialize, BorshSerialize};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};

const MAX_MEMORY: usize = 16 << 20;
const BUFFER_BYTES: usize = 1 << 16;
const FAILURE: &str = "cannot write a temporary file";

#[derive(Default)]
pub struct Backlog {
    held: Vec<Items>,
    bytes: usize,
    /// The later ones, and how many they are.
    spilled: Option<(BufWriter<File>, usize)>,
}

impl Backlog {
    pub fn push(&mut self, items: Items) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        if self.bytes < MAX_MEMORY {
            self.bytes += items.weight();
            self.held.push(items);
            return Ok(());
        }
        let (file, count) = match &mut self.spilled {
            Some(spilled) => spilled,
            none => {
                let file = tempfile::tempfile().context(FAILURE)?;
                none.insert((BufWriter::with_capacity(BUFFER_BYTES, file), 0))
            }
        };
        *count += 1;
        items.serialize(file).context(FAILURE)
    }

    /// All that was pushed, in order.
    pub fn replay(self) -> Result<impl Iterator<Item = io::Result<Items>>> {
        let rewound = |(file, count): (BufWriter<File>, usize)| {
            let mut file = BufReader::with_capacity(BUFFER_BYTES, file.into_inner()?);
            file.rewind()?;
            io::Result::Ok((0..count).map(move |_| Items::deserialize_reader(&mut file)))
        };
        let spilled = self.spilled.map(rewound).transpose().context(FAILURE)?;
        Ok(self.held.into_iter().map(Ok).chain(spilled.into_iter().flatten()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Item;

    #[test]
    fn what_went_to_the_file_comes_back_after_the_rest() {
        let name = |number: usize| format!("{number}{}", " ".repeat(MAX_MEMORY / 4));
        let mut backlog = Backlog::default();
        for number in 0..7 {
            backlog
                .push(Items::from_iter([Item { name: name(number), ..Item::default() }]))
                .unwrap();
        }
        assert_eq!(backlog.spilled.as_ref().unwrap().1, 3);
        let items = backlog.replay().unwrap().flat_map(|items| items.unwrap().unpack());
        assert!(items.map(|item| item.name).eq((0..7).map(name)));
    }
}
