//! Plugins written in WAT, against the canonical ABI of `wit/plugin.wit`.
//!
//! Each has one format, `toy`, for files that are named `*.toy` and start with `T`. On a file of
//! one byte it behaves. On a longer one it runs the code that the test gives.

use crate::support::ROOT;
use wit_component::{ComponentEncoder, StringEncoding};

/// Addresses that the code of a test may use. `$result` is returned, and starts as an empty success.
const LAYOUT: [(&str, u32); 3] = [("$result", 1024), ("$list", 2048), ("$big", 65536)];

const COMMON: &str = r#"
    (import "hints:plugin/host@1.0.0" "[method]input.size" (func $size (param i32) (result i64)))
    (import "hints:plugin/host@1.0.0" "[method]input.read" (func $read (param i32 i64 i32 i32)))
    (import "hints:plugin/host@1.0.0" "[method]input.companions" (func $companions (param i32 i32)))
    (import "hints:plugin/host@1.0.0" "[method]input.companion" (func $companion (param i32 i32 i32 i32)))
    (import "hints:plugin/host@1.0.0" "[method]output.write" (func $write (param i32 i32 i32)))
    (import "hints:plugin/host@1.0.0" "[resource-drop]input" (func $drop_input (param i32)))
    (import "hints:plugin/host@1.0.0" "[resource-drop]output" (func $drop_output (param i32)))
    (memory (export "memory") 32)
    (table $table 0 funcref)
    (global $calls (mut i64) (i64.const 0))
    (data (i32.const 16) "toy") (data (i32.const 24) "*.toy") (data (i32.const 32) "calls")
    (data (i32.const 40) "x.toy") (data (i32.const 48) "\ff\fe") (data (i32.const 56) "/etc/passwd")
    (data (i32.const 72) "\1b[2J\07")

    ;; Whatever the host passes in lands on the same spot.
    (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 8192))
    ;; Stores a string or a list.
    (func $pair (param $at i32) (param $address i32) (param $length i32)
        (i32.store (local.get $at) (local.get $address))
        (i32.store offset=4 (local.get $at) (local.get $length)))
    ;; Repeats the record of `size` bytes at $big until there are `count`.
    (func $repeat (param $size i32) (param $count i32)
        (loop $more
            (local.set $count (i32.sub (local.get $count) (i32.const 1)))
            (memory.copy (i32.add (i32.const $big) (i32.mul (local.get $count) (local.get $size)))
                (i32.const $big) (local.get $size))
            (br_if $more (local.get $count))))
    (func $recurse (call $recurse))

    (func (export "hints:plugin/catalog@1.0.0#formats") (result i32)
        FORMATS
        (call $pair (i32.const 128) (i32.const 136) (i32.const 1))
        (call $pair (i32.const 136) (i32.const 16) (i32.const 3))
        (i32.store8 (i32.const 152) (i32.const ROLE))
        (call $pair (i32.const 156) (i32.const 168) (i32.const 1))
        (call $pair (i32.const 168) (i32.const 24) (i32.const 5))
        (i32.const 128))
    (func (export "hints:plugin/catalog@1.0.0#probe") (param i32 i32) (param $input i32) (result i32)
        (i32.store8 (i32.const 8192) (i32.const 0))
        (call $read (local.get $input) (i64.const 0) (i32.const 1) (i32.const 256))
        (i32.store8 (i32.const 272) (i32.mul (i32.const 4) (i32.eq (i32.load8_u (i32.const 8192)) (i32.const 84))))
        PROBE
        (call $drop_input (local.get $input))
        (i32.const 272))
"#;

/// Its one fact counts the calls that this instance has had.
const DECODER: &str = r#"
    (func (export "hints:plugin/decoder@1.0.0#decode") (param i32 i32) (param $input i32) (param i32 i32 i32) (result i32)
        (memory.fill (i32.const $result) (i32.const 0) (i32.const 64))
        (global.set $calls (i64.add (global.get $calls) (i64.const 1)))
        (call $pair (i32.const 1032) (i32.const 512) (i32.const 1))
        (call $pair (i32.const 512) (i32.const 32) (i32.const 5))
        (i64.store (i32.const 528) (global.get $calls))
        (if (i64.gt_u (call $size (local.get $input)) (i64.const 1)) (then CODE))
        (call $drop_input (local.get $input))
        (i32.const $result))
    (func (export "hints:plugin/decoder@1.0.0#render") (param i32 i32) (param $input i32) (param i32 i32 i32 i32) (result i32)
        (i32.store8 (i32.const 1032) (i32.const 1))
        (call $pair (i32.const 1036) (i32.const 72) (i32.const 5))
        (call $drop_input (local.get $input))
        (i32.const $result))
"#;

/// It has one entry, `x.toy`, at `$list`, which is all of the file but its first byte. A file of one byte has none.
const CONTAINER: &str = r#"
    (func (export "hints:plugin/container@1.0.0#entries") (param i32 i32) (param $input i32) (param i64) (result i32)
        (memory.fill (i32.const $result) (i32.const 0) (i32.const 64))
        (if (i64.gt_u (call $size (local.get $input)) (i64.const 1)) (then
            (call $pair (i32.const 1032) (i32.const $list) (i32.const 1))
            (call $pair (i32.const $list) (i32.const 40) (i32.const 5))
            (i64.store offset=8 (i32.const $list) (i64.const 1))
            (i64.store offset=16 (i32.const $list) (i64.sub (call $size (local.get $input)) (i64.const 1)))
            CODE))
        (call $drop_input (local.get $input))
        (i32.const $result))
    (func (export "hints:plugin/container@1.0.0#unpack")
        (param i32 i32 i32 i32 i32 i64 i64 i32 i64 i64) (param $output i32) (result i32)
        (loop $more (call $write (local.get $output) (i32.const $big) (i32.const 65536)) (br $more))
        (unreachable))
"#;

/// It declares one trait.
const TRAITS: &str = r#"
    (data (i32.const 704) "WORD")
    (func (export "hints:traits/traits@1.0.0#declared") (result i32)
        (call $pair (i32.const 640) (i32.const 648) (i32.const 1))
        (call $pair (i32.const 648) (i32.const 16) (i32.const 3))
        (call $pair (i32.const 656) (i32.const 704) (i32.const LENGTH))
        (i32.const 640))
"#;

#[derive(Default)]
pub struct Toy<'a> {
    pub is_container: bool,
    /// Runs in `decode` or `entries`.
    pub code: &'a str,
    /// Runs at the end of `probe`, whose confidence is the byte at 272.
    pub probe: &'a str,
    /// Runs at the start of `formats`.
    pub formats: &'a str,
    pub declares: Option<&'a str>,
    /// Data segments for `code` to use.
    pub data: &'a str,
}

impl<'a> Toy<'a> {
    pub fn decoder(code: &'a str) -> Self {
        Toy { code, ..Toy::default() }
    }

    pub fn container(code: &'a str) -> Self {
        Toy { is_container: true, ..Toy::decoder(code) }
    }

    pub fn build(&self) -> Vec<u8> {
        let (world, role, exports) = match self.is_container {
            true => ("container-plugin", "1", CONTAINER),
            false => ("decoder-plugin", "0", DECODER),
        };
        let declared =
            |it: &str| TRAITS.replace("WORD", it).replace("LENGTH", &it.len().to_string());
        let traits = self.declares.map(declared).unwrap_or_default();
        let text = format!("(module {COMMON} {exports} {traits} {})", self.data)
            .replace("ROLE", role)
            .replace("FORMATS", self.formats)
            .replace("PROBE", self.probe)
            .replace("CODE", self.code);
        let text = LAYOUT.iter().fold(text, |text, (name, at)| text.replace(name, &at.to_string()));
        let mut module = wat::parse_str(text).unwrap();
        let mut resolve = wit_parser::Resolve::default();
        for folder in ["wit", "wit/extras", "wit/traits"] {
            resolve.push_dir(format!("{ROOT}/{folder}")).unwrap();
        }
        let more = self.declares.map_or("", |_| "export hints:traits/traits@1.0.0;");
        let wit =
            format!("package a:b; world toy {{ include hints:plugin/{world}@1.0.0; {more} }}");
        let package = resolve.push_str("toy.wit", &wit).unwrap();
        let world = resolve.select_world(&[package], None).unwrap();
        wit_component::embed_component_metadata(
            &mut module,
            &resolve,
            world,
            StringEncoding::UTF8,
            false,
        )
        .unwrap();
        component(&module)
    }
}

/// What `wasm-tools component new` does.
pub fn component(module: &[u8]) -> Vec<u8> {
    ComponentEncoder::default().validate(true).module(module).unwrap().encode().unwrap()
}
