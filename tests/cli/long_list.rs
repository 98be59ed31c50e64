//! A list that is too long to wait in memory.

use crate::support::{Run, Scratch, hints, testdata};

const COPIES: usize = 3000;

#[test]
fn each_format_has_every_item_in_order_on_any_number_of_threads() {
    let scratch = Scratch::new();
    let class = testdata("jvm/Cart.class");
    let names = Vec::from_iter((0..COPIES).map(|index| format!("{index:04}.class")));
    let entries = Vec::from_iter(names.iter().map(|name| (&**name, &*class)));
    let jar = scratch.file("many.jar", crate::pack::stored_zip(&entries));
    let one = hints(["list", "testdata/jvm/Cart.class", "--format=json"]).succeeds().json();
    let each = one["items"].as_array().unwrap().len();
    let expected = Vec::from_iter(names.iter().flat_map(|name| std::iter::repeat_n(name, each)));

    for jobs in ["1", "5"] {
        let list = |format| hints(["list", &jar, "--format", format, "-j", jobs]).succeeds();
        let json = list("json").json();
        let items = json["items"].as_array().unwrap();
        assert!(items.iter().map(|item| item["entry"].as_str().unwrap()).eq(expected.clone()));
        for text in [list("text").text(), list("csv").text()] {
            let rows = Vec::from_iter(text.lines().skip(1));
            assert_eq!(rows.len(), expected.len());
            assert!(rows.iter().zip(&expected).all(|(row, name)| row.contains(*name)));
        }
    }
}
