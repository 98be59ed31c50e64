//! .NET assemblies, against System.Reflection.Metadata and the real runtime.

mod lines;
mod native;
mod oracle;
mod patch;
mod read;
mod runtime;
mod unusual;

use crate::support::{Run, tool};
use serde_json::Value;
use std::fs;
use std::process::Command;

const SHOP: &str = "testdata/dotnet/Shop.dll";

fn dotnet() -> Command {
    Command::new(tool("dotnet/lib/dotnet/dotnet"))
}

fn oracle(args: &[&str]) -> Value {
    dotnet().arg(tool("dotnet-oracle/oracle.dll")).args(args).succeeds().json()
}

/// The report of `check` on a sound assembly. The samples with every opcode have the one that .NET refuses too.
#[track_caller]
fn checked(path: &str) -> Value {
    let report = crate::support::hints(["check", path, "--format=json"])
        .exits(path.contains("Opcodes").into())
        .json();
    let mut errors =
        report["problems"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    assert!(errors.all(|error| error["message"].as_str().unwrap().contains("the prefix no.")));
    report
}

/// The folder of .NET 10's shared framework.
fn framework() -> String {
    let mut versions =
        fs::read_dir(tool("dotnet/lib/dotnet/shared/Microsoft.NETCore.App")).unwrap();
    versions.next().unwrap().unwrap().path().to_str().unwrap().into()
}

/// Replaces the only place that has `old`.
#[track_caller]
fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(old)).collect();
    assert_eq!(places.len(), 1, "{old:02x?}");
    [&bytes[..places[0]], new, &bytes[places[0] + new.len()..]].concat()
}

/// One change each to Shop.dll: the bytes, what they become, the method, and what `check` says.
const FAULTS: [(&[u8], &[u8], &str, &str); 7] = [
    (
        b"\x02\x1f\x64\x30",
        b"\x00",
        "Tax",
        "IL_0003: stack underflow: bgt.s takes 2 from a stack of 1",
    ),
    (
        b"\x64\x30\x02\x16\x2a",
        b"\x64\x30\x02\x16\x00",
        "Tax",
        "IL_0007: the stack depth is 0 on one path to here and 1 on another",
    ),
    (
        b"\x64\x30\x02",
        b"\x64\x30\x04",
        "Tax",
        "IL_0003: a branch goes to IL_0009, inside an instruction",
    ),
    (
        b"\x64\x30\x02",
        b"\x64\x30\x40",
        "Tax",
        "IL_0003: a branch goes to IL_0045, outside the code",
    ),
    (
        b"\x1f\x0a\x5b\x2a",
        b"\x1f\x0a\x5b\x00",
        "Tax",
        "IL_000b: control goes past the end of the code",
    ),
    (
        b"\x02\x00\x0e\x00\x1e",
        b"\x02\x00\x0e\x00\x20",
        "Total",
        "exception region 0: a finally or fault overlaps a try",
    ),
    (b"\x1b\x30\x02\x00\x43", b"\x1b\x30\x01", "Total", "maxstack is 1, but the stack reaches 2"),
];
