use super::Toolchain;

#[test]
fn a_name_of_rust_or_cpp_gives_its_owner() {
    for (name, kind, owner) in [
        ("core::fmt::write", "crate", "core::fmt"),
        ("app::main::{{closure}}", "crate", "app"),
        ("alloc::vec::Vec<T,A>::push", "crate", "alloc::vec::Vec"),
        ("core::ptr::drop_in_place<app::Tree>", "crate", "core::ptr"),
        ("core::ptr::drop_in_place::<app::Tree>", "crate", "core::ptr"),
        ("<app::Tree<T> as core::fmt::Debug>::fmt", "crate", "app::Tree"),
        ("<&mut app::Tree as core::fmt::Debug>::fmt", "crate", "app::Tree"),
        ("<&T as core::fmt::Debug>::fmt", "crate", "core::fmt::Debug"),
        ("<app::Tree>::len", "crate", "app::Tree"),
        ("<<app::A as b::B>::f::Visitor as b::V>::visit", "crate", "app::A"),
        ("app::io::<impl core::convert::From<a::B> for c::D>::from", "crate", "app::io"),
        ("app::Tree::len::helper", "crate", "app::Tree"),
        ("<[app::Tree]>::sort", "crate", "core::slice"),
        ("<str>::find<char>", "crate", "core::str"),
        ("std::io::read [byn$mgfn-shared]", "crate", "std::io"),
        ("geo::Vec::len() const [byn$fpcast-emu]", "namespace", "geo::Vec"),
        ("lseek [legalstub]", "namespace", "(no namespace)"),
        ("physx::Sc::Core::update(void*)", "namespace", "physx::Sc::Core"),
        ("Mesh::Size() const", "namespace", "Mesh"),
        ("a::B* std::__2::move<a::B*>(a::B*)", "namespace", "std::__2"),
        ("geo::Vec::operator<(geo::Vec const&)", "namespace", "geo::Vec"),
        ("geo::Vec::operator float() const", "namespace", "geo::Vec"),
        ("(anonymous namespace)::helper(int)", "namespace", "(anonymous namespace)"),
        ("non-virtual thunk to ui::View::draw()", "namespace", "ui::View"),
        ("net_http.Get", "package", "net_http"),
        ("operator new(unsigned long)", "namespace", "(no namespace)"),
        ("log(char const*, ...)", "namespace", "(no namespace)"),
        ("__cxx_global_var_init.12", "namespace", "(no namespace)"),
        ("malloc", "namespace", "(no namespace)"),
    ] {
        let found = Toolchain::Other.owner(name);
        assert_eq!(
            (found.kind, found.inner.unwrap_or(found.outer).as_str()),
            (kind, owner),
            "{name}"
        );
    }
}

#[test]
fn a_symbol_of_a_native_file_gives_its_owner() {
    use crate::model::Node;
    use crate::names::Demangler;
    for (kind, symbol, expected) in [
        ("function", "_ZN4shop4Cart3addEi.cold", "namespace shop shop::Cart"),
        ("function", "_ZThn8_N4shop4Cart3addEii", "namespace shop shop::Cart"),
        ("function", "_ZTv0_n24_N4shop4CartD1Ev", "namespace shop shop::Cart"),
        ("data", "_ZN4shop6pricesE", "namespace shop"),
        ("data", "_ZTVN4shop4CartE", "namespace shop shop::Cart"),
        ("data", "_ZTTN4shop4CartE", "namespace shop shop::Cart"),
        ("data", "_ZTCN4shop4CartE0_N3tax4RateE", "namespace shop shop::Cart"),
        ("data", "_ZTIPKN4shop4CartE", "namespace shop shop::Cart"),
        ("data", "_ZTSN4shop3BoxIiEE", "namespace shop shop::Box"),
        ("data", "_ZZN4shop4Cart3addEiE5cache", "namespace shop shop::Cart"),
        ("data", "_ZTIi", "namespace (no namespace)"),
        ("data", "_ZN4shop5TABLE17h35d5089f63d0e091E", "crate shop"),
        ("function", "_RNvNtCs1234_4shop4cart3add", "crate shop shop::cart"),
        ("function", "-[Cart(Tax) add:]", "package (Objective-C) Cart"),
        ("function", "__11-[Cart add:]_block_invoke", "package (Objective-C) Cart"),
        ("data", "OBJC_IVAR_$_Cart.count", "package (Objective-C) Cart"),
        ("function", "$s4Shop4CartV3addyySiF", "package Shop Cart"),
        ("function", "shop.Cart.add", "package shop Cart"),
        ("function", "inflate.constprop.0.isra.0", "namespace (no namespace)"),
        ("function", "__x86.get_pc_thunk.bx", "namespace (no namespace)"),
        ("data", "main.buffer", "namespace (no namespace)"),
    ] {
        let section = Node::branch("section", ".text", vec![Node::leaf(kind, symbol, 1)]);
        let nodes = super::regroup_symbols(vec![section], |it| Demangler::default().demangle(it));
        let [owner] = &nodes[..] else { panic!("{nodes:?}") };
        let inner = Some(&owner.children[0]).filter(|node| node.kind == "type");
        let inner = inner.map_or(String::new(), |node| format!(" {}", node.name));
        assert_eq!(format!("{} {}{inner}", owner.kind, owner.name), expected, "{nodes:?}");
    }
}

/// Each line has a name as the toolchain wrote it, and the package and the type that its source declares.
#[track_caller]
fn assert_owners(lines: &str) {
    let rows: Vec<Vec<_>> =
        lines.trim().lines().map(|line| line.trim().split(" | ").collect()).collect();
    let toolchain = Toolchain::of(rows.iter().map(|row| row[0]));
    for row in &rows {
        let found = toolchain.owner(row[0]);
        assert_eq!(
            (&*found.outer, found.inner.as_deref()),
            (row[1], row.get(2).copied()),
            "{}",
            row[0]
        );
    }
}

#[test]
fn go_in_its_name_section() {
    assert_owners(
        "runtime.init.6 | runtime
        runtime.wbBufFlush.func1 | runtime
        runtime.memhash_varlen | runtime
        runtime.traceLocker.SpanFree | runtime | traceLocker
        runtime.traceLocker.SpanFree.func1 | runtime | traceLocker
        runtime.main.lockOSThread.func2 | runtime
        fmt.__pp_.handleMethods.deferwrap1 | fmt | pp
        syscall_js.FuncOf.func1.1 | syscall_js
        go_ast.Walk | go_ast
        example.com_app_shop.Cart.Len | example.com_app_shop | Cart
        example.com_app_shop.__Box_go.shape.int__.Get | example.com_app_shop | Box
        example.com_app_shop.Map_go.shape.int_go.shape.string_ | example.com_app_shop
        go.uber.org_zap.New | go.uber.org_zap
        type_.eq.runtime.timeoutEvent | (generated)
        memchr | (no namespace)",
    );
}

#[test]
fn go_in_its_runtime_and_tinygo() {
    assert_owners(
        "runtime.(*scavengerState).controllerFailed | runtime | scavengerState
        internal/abi.Kind.String | internal/abi | Kind
        example.com/app/shop.(*Box[go.shape.int]).Get | example.com/app/shop | Box
        crypto/internal/fips140/ecdh.ecdh[go.shape.*crypto/internal/fips140/nistec.P256Point] | crypto/internal/fips140/ecdh
        gopkg.in/yaml%2ev3.Marshal | gopkg.in/yaml.v3
        type:.eq.[1]time.zone | (generated)
        (*go/parser.parser).error$bound | go/parser | parser
        (internal/reflectlite.Value).Elem | internal/reflectlite | Value
        go/printer.init$1 | go/printer
        slices.pdqsortCmpFunc[*go/ast.CommentGroup] | slices
        interface:{Visit:func:{named:go/ast.Node}{named:go/ast.Visitor}}.Visit$invoke | (generated)",
    );
}

#[test]
fn kotlin_and_zig() {
    assert_owners(
        "kotlin.collections.ArrayList.<init> | kotlin.collections | ArrayList
        kotlin.wasm.internal.getQualifiedName | kotlin.wasm.internal
        com.example.shop.Cart.<get-total> | com.example.shop | Cart
        com.example.shop.main$lambda.invoke | com.example.shop
        _fieldInitialize | (no namespace)",
    );
    assert_owners(
        "shop.Cart.add | shop | Cart
        shop.twice__anon_966 | shop
        Io.Writer.writeAll | Io | Writer
        debug.FullPanic((function 'defaultPanic')).outOfBounds | debug | FullPanic",
    );
}

#[test]
fn dart_and_assembly_script() {
    assert_owners(
        "_invokeMain | (no package)
        new GrowableList.empty | (no package) | GrowableList
        Cart.total <noInline> | (no package) | Cart
        _Random._prng implicit getter | (no package) | _Random
        _throwRangeError <noInline> | (no package)",
    );
    assert_owners(
        "~lib/map/Map<~lib/string/String,i32>#set:entries | ~lib/map | Map
        ~lib/string/String.__eq | ~lib/string | String
        ~lib/array/Array<i32>~visit | ~lib/array | Array
        ~lib/util/number/itoa_buffered<i32> | ~lib/util/number
        shop/run~anonymous|0 | shop
        start:shop | shop
        ~start | (no namespace)",
    );
}

/// These symbols are written from Swift's specification of its mangling.
#[test]
fn swift() {
    assert_owners(
        "$s4Shop4CartV3addyySiF | Shop | Cart
        $s4Shop4CartV4LineO5priceSivg | Shop | Cart
        $s4Shop5totalSiyF | Shop
        $s7ShopKit0A4CartC5clearyyF | ShopKit | ShopCart
        $s4Shop4Till33_0123456789ABCDEF0123456789ABCDEFLLV4openyyF | Shop | Till
        $sSa6appendyyxnF | Swift | Array
        $sSS4ShopE4slugSSvg | Shop | String
        $ss11_StringGutsV4growyySiF | Swift | _StringGuts
        swift_retain | (no namespace)",
    );
}

#[test]
fn any_name_has_an_owner() {
    let mut rng = fastrand::Rng::with_seed(5);
    let bits = [
        "<",
        ">",
        "::",
        ":",
        " as ",
        " ",
        "(",
        ")",
        "[",
        "{",
        "é",
        "operator",
        "a",
        ".",
        "/",
        "__",
        "_.",
        "(*",
        "$s",
        "S",
        "0",
        "2",
        "A",
        "V",
        "#",
        "_go.shape.",
        "com_",
    ];
    for _ in 0..20_000 {
        let name: String = (0..rng.u8(..12)).map(|_| bits[rng.usize(..bits.len())]).collect();
        for mark in ["", "runtime.a", "~start", "_invokeMain"] {
            assert!(
                !Toolchain::of([mark, &name].into_iter()).owner(&name).outer.is_empty(),
                "{name}"
            );
        }
        super::linked::cpp(&name);
        crate::names::rust_name::respell(&name);
        crate::names::generics::erase(&name);
    }
}
