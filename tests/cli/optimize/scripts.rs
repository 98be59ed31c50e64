//! The loader at the head of one of the site's own scripts.

use super::*;

/// Splits the optimized `app.js` into what stands before the loader, and the lines after the loader's.
#[track_caller]
fn around_loader(scratch: &Scratch) -> (String, String) {
    optimized(scratch, &[]);
    let script = written(scratch, "app.js");
    let (line, rest) = script.split_once('\n').unwrap();
    let (before, loader) = line.split_once(LOADER_COMMENT).unwrap();
    // A script may be read in any encoding, and its first statement must not continue the loader's.
    assert!(loader.is_ascii() && !loader.contains('\r') && loader.ends_with("catch{}"), "{loader}");
    (before.into(), rest.into())
}

#[test]
fn what_counts_only_at_the_start_of_a_script_still_does() {
    const STRICT: &str = r#""use strict";"#;
    for (head, before, after) in [
        ("", "", ""),
        ("\u{feff}", "\u{feff}", ""),
        ("// One.\r\n// Two.\r\n", "", "// One.\r\n// Two.\r\n"),
        ("#!/usr/bin/env node\n", "", "//#!/usr/bin/env node\n"),
        ("'use strict'\n", STRICT, "'use strict'\n"),
        ("/* A licence. */ \"use strict\";", STRICT, "/* A licence. */ \"use strict\";"),
        ("// 'use strict'\n", "", "// 'use strict'\n"),
        ("f(); 'use strict';", "", "f(); 'use strict';"),
        (
            "\u{feff}#!/usr/bin/env node\r\n\"use strict\";\r\n",
            "\u{feff}\"use strict\";",
            "//#!/usr/bin/env node\r\n\"use strict\";\r\n",
        ),
    ] {
        let found = around_loader(&script_site(&format!("{head}{GLUE}\r\n")));
        assert_eq!(found, (before.into(), format!("{after}{GLUE}\r\n")), "{head:?}");
    }
}

#[test]
fn the_source_map_of_the_script_moves_by_one_line() {
    let map = |mappings: &str| json!({"version": 3, "sources": ["app.ts"], "names": [], "mappings": mappings});
    for (url, file, newline) in [
        ("app.js.map", "app.js.map", "\n"),
        ("./maps/my%20app.map?v=2", "maps/my app.map", "\r\n"),
        ("x\\..\\maps\\a.map", "maps/a.map", "\n"),
    ] {
        let script = format!("{GLUE}{newline}//# sourceMappingURL={url}{newline}");
        let scratch = script_site(&script);
        let old = map("AAAA,YAAY;AACA").to_string();
        scratch.file(&format!("dist/{file}"), &old);
        scratch.file("dist/other.js.map", &old);
        assert_eq!(around_loader(&scratch).1, script);
        // In the specification of source maps, a semicolon ends a line of the generated file.
        assert_eq!(written(&scratch, file).parse::<Value>().unwrap(), map(";AAAA,YAAY;AACA"));
        assert_eq!(written(&scratch, "other.js.map"), old);
    }
}

#[test]
fn a_library_that_wraps_fetch_gets_the_loader_and_so_has_its_say_first() {
    const LIBRARY: &str = "const { fetch: own } = self; self.fetch = (url) => own(url);";
    let scratch = script_site(GLUE);
    scratch.file("dist/library.js", LIBRARY);
    edit_use(&scratch, json!({"callers": ["library.js", "app.js"]}));
    optimized(&scratch, &[]);
    assert!(written(&scratch, "library.js").starts_with(LOADER_COMMENT));
    assert_eq!(written(&scratch, "app.js"), GLUE);
}

#[test]
fn the_page_gets_the_loader_if_an_earlier_script_keeps_members_of_webassembly() {
    let scratch = script_site(GLUE);
    scratch.file("dist/index.html", "<script src=early.js></script><script src=app.js></script>");
    scratch.file("dist/early.js", "const { instantiateStreaming } = WebAssembly;");
    let digests = ["app.js", "early.js"].map(|name| {
        let bytes = fs::read(scratch.path(&format!("dist/{name}"))).unwrap();
        (name, format!("{:x}", Sha256::digest(bytes)))
    });
    edit_use(&scratch, json!({"scripts": Value::from_iter(digests)}));
    optimized(&scratch, &["--no-early-start"]);
    assert_eq!(written(&scratch, "app.js"), GLUE);
    assert!(written(&scratch, "index.html").starts_with(r#"<script src="hints-loader."#));
}
