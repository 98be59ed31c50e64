//! The major versions at which the format changed (JVMS 4.1).

use crate::model::{Error, Problem};

/// The version of Java 1.1.
pub const OLDEST: u8 = 45;
pub const JAVA_1_4: u16 = 48;
pub const JAVA_5: u16 = 49;
pub const JAVA_6: u16 = 50;
pub const JAVA_7: u16 = 51;
pub const JAVA_8: u16 = 52;
pub const JAVA_9: u16 = 53;
pub const JAVA_11: u16 = 55;
pub const JAVA_12: u16 = 56;
pub const JAVA_16: u16 = 60;
pub const JAVA_17: u16 = 61;
/// The version of Java 27.
pub const NEWEST: u16 = 71;

/// The minor version of a class that uses preview features.
pub const PREVIEW: u16 = u16::MAX;

/// What is said of a class that is newer than [`NEWEST`], if it is.
///
/// Its sizes and names can still be read: a new attribute has a length and must be skipped (JVMS
/// 4.7.1), and a new constant or opcode is an error. Its rules are unknown, so it cannot be checked.
pub struct Newer(Option<String>);

impl Newer {
    pub fn of(class: &[u8]) -> Self {
        let major =
            class.get(6..).and_then(<[u8]>::first_chunk).map(|&two| u16::from_be_bytes(two));
        Newer(major.filter(|&major| major > NEWEST).map(|major| {
            let (java, known) = (major - 44, NEWEST - 44);
            format!("Java {java} is newer than this reader, which knows Java {known}")
        }))
    }

    pub fn explain(&self, error: Error) -> Error {
        self.0.iter().fold(error, Error::within)
    }

    pub fn problem(&self, is_check: bool) -> Option<Problem> {
        let newer = self.0.as_ref()?;
        Some(match is_check {
            true => Error::at(6, format!("{newer}, so the class cannot be checked")).into(),
            false => Error::at(6, format!("{newer}; what it has added is only sized")).warning(),
        })
    }
}
