//! A flaw in the old build does not fail the change that mends it, and hides nothing else.

use super::{NEW_JAR, NEW_WASM, module};
use crate::pack::zip;
use crate::support::{Ran, Run, Scratch, hints, testdata};

fn diff(old: &str, new: &str, budget: &str) -> Ran {
    let scratch = Scratch::new();
    hints(["diff", old, new, "--format=json", "--budget", &scratch.file("b.toml", budget)]).run()
}

#[test]
fn only_the_file_that_was_mended_is_left_out_of_the_growth() {
    let (scratch, cart) = (Scratch::new(), testdata("jvm/Cart.class"));
    let jar = |name, cart: &[u8], bytes| {
        let code = module(&[("shop.Till.open", bytes)]);
        scratch.file(name, zip(&[("shop/Cart.class", cart), ("till.wasm", &code)]))
    };
    let old = jar("old.jar", &cart[..900], 10);
    for (bytes, code) in [(10, 0), (11, 1)] {
        let ran = diff(&old, &jar("new.jar", &cart, bytes), "name = 'shop'\ngrowth = 0");
        let standing = &ran.json()["budgets"][0];
        assert_eq!((ran.code, &standing["actual"]), (code, &code.into()), "{}", ran.stderr);
        assert_eq!(standing["left_out"], "shop/Cart.class has an error");
    }
    assert_eq!(diff(&jar("new.jar", &cart, 10), &old, "name = 'shop'\ngrowth = '1 MB'").code, 1);
}

#[test]
fn names_may_come_back() {
    let ran = diff("testdata/size/stripped.wasm", NEW_WASM, "name = 'calc'\ngrowth = 0");
    assert!(
        ran.code == 0 && ran.stderr.contains("apart from what the old build hid"),
        "{}",
        ran.stderr
    );
}

#[test]
fn an_old_build_that_cannot_be_read_leaves_sizes_to_check_and_no_growth() {
    let scratch = Scratch::new();
    let old = scratch.file("old.jar", "<html>404</html>");
    for (old, budget, code) in [
        (&*old, "size = '1 MB'", 0),
        (&old, "size = 1", 1),
        (&old, "growth = '1 MB'", 1),
        (&scratch.path("absent.jar"), "size = '1 MB'", 1),
    ] {
        assert_eq!(diff(old, NEW_JAR, budget).code, code, "{old} {budget}");
    }
}
