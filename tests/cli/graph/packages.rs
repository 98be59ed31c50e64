//! What a jar, an APK and an app bundle say of themselves. aapt2 made the two manifests from one text.

use super::{APP, json, not_reached};
use crate::pack::{stored_zip, zip};
use crate::support::{Run, Scratch, hints, testdata};
use serde_json::json;

const MANIFESTS: [(&str, &str); 2] = [
    ("AndroidManifest.xml", "graph/manifest.binary"),
    ("base/manifest/AndroidManifest.xml", "graph/manifest.proto"),
];

#[test]
fn an_app_has_the_facts_and_the_entry_points_of_its_manifest() {
    let scratch = Scratch::new();
    let mut jar = zip::ZipArchive::new(std::io::Cursor::new(testdata("graph/app.jar"))).unwrap();
    let mut class = |path| {
        let mut bytes = Vec::new();
        std::io::copy(&mut jar.by_name(path).unwrap(), &mut bytes).unwrap();
        bytes
    };
    let (service, main) = (class("plugin/Greeter.class"), class("app/Main.class"));
    for (path, manifest) in MANIFESTS {
        let app = zip(&[(path, &testdata(manifest)), ("A.class", &service), ("B.class", &main)]);
        let app = scratch.file("app.apk", app);
        let expected = json!({"id": "app.shop", "version_code": 42, "version_name": "1.5", "min_sdk": 21,
            "target_sdk": 29, "permissions": "android.permission.CAMERA,android.permission.INTERNET"});
        assert_eq!(json(&["inspect", &app])["facts"]["android"], expected, "{path}");
        assert_eq!(Vec::from_iter(not_reached(&[&app], &["type"])), ["app.Main"], "{path}");
    }
}

#[test]
fn a_damaged_manifest_is_an_error_with_an_offset() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(28));
    for (kind, (path, manifest)) in MANIFESTS.into_iter().enumerate() {
        for index in 0..150 {
            let mut bytes = testdata(manifest);
            let at = rng.usize(8..bytes.len());
            match index % 3 {
                0 => bytes.truncate(at),
                _ => bytes[at] = rng.u8(..),
            }
            let name =
                format!("{}/{kind}-{index}.apk", if index % 3 == 0 { "cut" } else { "changed" });
            scratch.file(&name, stored_zip(&[(path, &bytes)]));
        }
    }
    for line in hints(["batch", scratch.root()]).exits(1).json_lines() {
        let is_whole = line["status"] == "ok" && !line["path"].as_str().unwrap().contains("cut");
        assert!(
            is_whole || line["status"] == "partial" && line["problems"][0]["offset"].is_u64(),
            "{line}"
        );
    }
}

#[test]
fn a_jar_has_its_own_coordinates_and_main_class() {
    let facts = |path: &str| json(&["inspect", path])["facts"].take();
    let own = facts(APP);
    assert_eq!(own["maven"], json!({"group": "com.example", "artifact": "app", "version": "1.5"}));
    assert_eq!(own["jar"], json!({"main_class": "app.Main"}));

    let scratch = Scratch::new();
    let pom = |name: &str| {
        (format!("META-INF/maven/g/{name}/pom.properties"), format!("artifactId = {name}\r\n"))
    };
    let poms = ["shop", "shop-web", "other"].map(pom);
    let (manifest, inner) =
        (b"Manifest-Version: 1.0\r\nmain-class: shop.Ma\r\n in\r\n\r\n", testdata("graph/app.jar"));
    let mut entries = vec![("META-INF/MANIFEST.MF", &manifest[..]), ("lib/app.jar", &inner)];
    entries.extend(poms.iter().map(|(path, text)| (&**path, text.as_bytes())));
    let merged = facts(&scratch.file("shop-web-2.0.jar", zip(&entries)));
    assert_eq!(
        [&merged["maven"], &merged["jar"]],
        [&json!({"artifact": "shop-web"}), &json!({"main_class": "shop.Main"})]
    );
    assert!(facts(&scratch.file("renamed.jar", zip(&entries)))["maven"].is_null());
}
