//! The kinds of item that a dex file consists of. Each has one section.

macro_rules! kinds {
    ($($kind:ident = $code:literal, $name:literal, $shape:expr;)*) => {
        /// They are ordered so that an item refers only to items of later kinds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind { $($kind,)* }

        impl Kind {
            pub const ALL: [Kind; Kind::COUNT] = [$(Kind::$kind,)*];
            pub const COUNT: usize = [$($code,)*].len();

            /// The kind that has this type code in the map.
            pub fn of(code: u16) -> Option<Kind> {
                match code {
                    $($code => Some(Kind::$kind),)*
                    _ => None,
                }
            }

            /// Runs a job that is compiled once for each kind, which makes its loop over items much shorter.
            pub fn run<J: ForKind>(self, job: J) -> J::Output {
                match self { $(Kind::$kind => job.run::<{ Kind::$kind as usize }>(),)* }
            }

            /// The name of its section.
            pub fn name(self) -> &'static str {
                match self { $(Kind::$kind => $name,)* }
            }

            #[inline]
            pub fn shape(self) -> Shape {
                match self { $(Kind::$kind => $shape,)* }
            }
        }
    };
}

pub trait ForKind {
    type Output;

    /// `KIND` is an index into [`Kind::ALL`].
    fn run<const KIND: usize>(self) -> Self::Output;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A row of this many bytes in a table. Others refer to it by its index.
    Row(usize),
    /// An item of any size that starts at a multiple of this. Others refer to it by its offset.
    Aligned(usize),
}

use Shape::*;

kinds! {
    Header = 0x0000, "header", Aligned(4);
    Map = 0x1000, "map", Aligned(4);
    HiddenApi = 0xf000, "hidden API flags", Aligned(4);
    Class = 0x0006, "class definitions", Row(32);
    ClassData = 0x2000, "class data", Aligned(1);
    Code = 0x2001, "code", Aligned(4);
    DebugInfo = 0x2003, "debug info", Aligned(1);
    Directory = 0x2006, "annotation directories", Aligned(4);
    SetList = 0x1002, "annotation set lists", Aligned(4);
    Set = 0x1003, "annotation sets", Aligned(4);
    Annotation = 0x2004, "annotations", Aligned(1);
    CallSite = 0x0007, "call site ids", Row(4);
    Array = 0x2005, "encoded arrays", Aligned(1);
    Handle = 0x0008, "method handles", Row(8);
    Method = 0x0005, "method ids", Row(8);
    Field = 0x0004, "field ids", Row(8);
    Prototype = 0x0003, "prototype ids", Row(12);
    TypeList = 0x1001, "type lists", Aligned(4);
    Type = 0x0002, "type ids", Row(4);
    String = 0x0001, "string ids", Row(4);
    StringData = 0x2002, "string data", Aligned(1);
}

impl Kind {
    pub fn alignment(self) -> usize {
        match self.shape() {
            Row(_) => 4,
            Aligned(alignment) => alignment,
        }
    }
}
