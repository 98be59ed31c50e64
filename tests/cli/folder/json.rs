//! `optimize --format json`.

use super::*;
use crate::schemas::assert_fits;

#[test]
fn a_plain_copy_has_the_reason_and_no_tag() {
    let mut document = optimize(&site()).arg("--format=json").succeeds().json();
    let modules = document["modules"].take();
    assert!(modules[0]["left_alone"].as_str().unwrap().contains("no file of its own"), "{modules}");
    assert!(modules[0]["name"].as_str().unwrap().contains("app.js"), "{modules}");
    let rest = json!({
        "schema": 1, "path": "dist", "output": "fast", "modules": null, "trial": null, "tag": null, "warnings": [],
    });
    assert_eq!(document, rest);
}

#[test]
#[ignore = "needs Chromium and Python's jsonschema"]
fn a_tried_site_has_its_levers_sizes_and_times_and_fits_the_schema() {
    let scratch = site();
    let words = "optimize dist --always --runs=3 --link=local --base=shop -o fast \
                 --no-warmup --no-data-last --format=json";
    let tried = command(&scratch, words).arg(crate::site::UNTIL_SOONER_IN_PARTS).succeeds();
    let document = tried.json();
    let (module, trial) = (&document["modules"][0], &document["trial"]);
    assert_eq!(module["name"], "app.wasm");
    assert_eq!(module["levers"], json!(["split", "early_start"]));
    assert_eq!(module["original_bytes"], wat::parse_str(MODULE).unwrap().len());
    assert!(trial["after"]["ms"]["median"].as_f64().unwrap() > 0.0, "{trial}");
    assert_eq!(trial["without"][0]["lever"], "split");
    assert!(document["tag"].as_str().unwrap().contains(r#"src="/shop/"#), "{document}");
    let copied = optimize(&scratch).arg("--format=json").succeeds();
    assert_fits("optimize", &[tried.stdout, copied.stdout].concat());
}
