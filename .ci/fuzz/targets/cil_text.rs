//! The text that `hints patch` assembles. The first line names the method.

#![no_main]

use hints_fuzz::options;
use hints_guest::format::Want;
use hints_guest::input::Memory;
use hints_guest::model::{Model, Severity};

const SHOP: &[u8] = include_bytes!("../../../testdata/dotnet/Shop.dll");

fn is_clean(model: &Model) -> bool {
    model.problems.iter().all(|problem| problem.severity == Severity::Warning)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let Some((method, il)) = text.split_once('\n') else { return };
    let (format, mut patched) = (hints_guest::find("dotnet").unwrap(), Vec::new());
    let options = options(&[("method", method), ("il", il)]);
    let report = format.edit("patch", &[&Memory::new("", SHOP)], &options, &mut patched);
    if report.is_ok_and(|report| is_clean(&report)) {
        let checked = format.decode(&Memory::new("", &patched), Want::Check, &options).unwrap();
        assert!(is_clean(&checked), "{:?}", checked.problems);
    }
});
