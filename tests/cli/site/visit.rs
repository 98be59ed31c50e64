//! What a recording does after the result, and real input.

use super::*;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};

const LOAD: &str = "const { exports: app } = (await WebAssembly.instantiateStreaming(fetch('app.wasm'))).instance;";

/// A site whose page runs this script, with a module of these empty functions as `app`.
fn app(scratch: &Scratch, functions: &str, html: &str, script: &str) -> String {
    let site = site(scratch, "site", &format!("{html}<script type=module>{LOAD}{script}</script>"));
    let functions = functions.split(' ').map(|name| format!(r#"(func (export "{name}"))"#));
    scratch.file("site/app.wasm", wat::parse_str(String::from_iter(functions)).unwrap());
    site
}

/// The functions that ran, by name.
fn phases(profile: &Value) -> BTreeMap<&str, &str> {
    let called = profile["modules"][0]["called"].as_array().unwrap().iter();
    called
        .map(|it| (it["name"].as_str().unwrap(), it["phase"].as_str().unwrap_or("start")))
        .collect()
}

#[test]
#[ignore = "needs Chromium, and Python's jsonschema"]
fn a_recording_goes_on_through_frames_and_input_in_pages_and_workers() {
    let scratch = Scratch::new();
    let script = "app.main();
        for (const type of ['pointermove', 'click', 'wheel', 'keydown', 'touchstart']) {
            addEventListener(type, (event) => event.isTrusted && app[type]());
        }
        addEventListener('click', app.save);
        addEventListener('pagehide', app.save);
        addEventListener('resize', () => screen.width < 500 && app.phone());
        document.querySelector('button').onclick = app.button;
        const { port } = new SharedWorker('worker.js', { type: 'module' });
        const worker = new Worker('worker.js', { type: 'module' });
        for (const [name, thread] of Object.entries({ worker, shared: port })) {
            await new Promise((resolve) => (thread.onmessage = resolve));
            addEventListener('click', () => thread.postMessage(name));
        }
        const draw = () => (app.frame(), requestAnimationFrame(draw));
        window.isReady = () => requestAnimationFrame(draw);";
    let input = "pointermove click wheel keydown touchstart phone button worker shared";
    let site =
        app(&scratch, &format!("{input} frame main save never"), "<button>a</button>", script);
    let worker = format!(
        "const port = self.postMessage ? self : await new Promise((resolve) => (onconnect = ({{ ports }}) => resolve(ports[0])));
        {LOAD} port.onmessage = ({{ data }}) => app[data](); port.postMessage(0);"
    );
    scratch.file("site/worker.js", worker);
    let (profile, ran) = record(&scratch, &site, &["--until=window.isReady?.()", "--runs=1"]);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let mut expected = BTreeMap::from([("main", "start"), ("save", "start"), ("frame", "frames")]);
    expected.extend(input.split(' ').map(|name| (name, "input")));
    assert_eq!(phases(&profile), expected);
    crate::schemas::assert_fits("profile", profile.to_string().as_bytes());
}

/// A server on the loopback address. It tells each request's first line and each WebSocket message.
fn backend(frame: fn(u16) -> String) -> (u16, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, (log, heard)) = (listener.local_addr().unwrap().port(), channel());
    let serve = move |mut stream: TcpStream, log: Sender<String>| -> Option<()> {
        let mut head = [0; 4096];
        let length = stream.peek(&mut head).ok()?;
        let line = String::from_utf8_lossy(&head[..length]).lines().next()?.to_string();
        log.send(line.clone()).ok()?;
        if line.starts_with("GET /socket ") {
            let mut socket = tungstenite::accept(stream).ok()?;
            loop {
                log.send(socket.read().ok()?.to_string()).ok()?;
            }
        }
        stream.read_exact(&mut head[..length]).ok()?;
        let reply = "HTTP/1.1 200 OK\r\ncontent-type: text/html\r\nconnection: close\r\n\r\n";
        write!(stream, "{reply}{}", frame(port)).ok()
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let log = log.clone();
            std::thread::spawn(move || serve(stream, log));
        }
    });
    (port, heard)
}

fn sends(port: u16) -> String {
    format!("globalThis.BACKEND = '127.0.0.1:{port}';\n{}", include_str!("sends.js"))
}

#[test]
#[ignore = "needs Chromium"]
fn the_recordings_own_input_lets_nothing_out_and_spoils_nothing() {
    let (port, heard) = backend(|port| {
        let script =
            "connect('foreign').then((send) => { onmessage = send; parent.postMessage(0, '*') })";
        format!("<body><script>{}{script}</script>", sends(port))
    });
    let scratch = Scratch::new();
    // Another name for the loopback address makes the frame one of another site, with a process of its own.
    let script = format!(
        "import './sends.js';
        const hears = (thread) => new Promise((resolve) => (thread.onmessage = resolve));
        const frame = Object.assign(document.createElement('iframe'), {{ src: 'http://localhost:{port}/frame' }});
        document.body.append(frame);
        await hears(window);
        const worker = new Worker('worker.js');
        await hears(worker);
        const {{ port }} = new SharedWorker('shared.js');
        await hears(port);
        await navigator.serviceWorker.register('service.js');
        const {{ active }} = await navigator.serviceWorker.ready;
        active.postMessage(0);
        await hears(navigator.serviceWorker);
        const send = await connect('page');
        let kept = await WebAssembly.compileStreaming(fetch('app.wasm'));
        const tryAll = () => {{
            send();
            for (const thread of [worker, port, active]) thread.postMessage(0);
            frames[0].postMessage(0, '*');
        }};
        addEventListener('click', () => {{
            kept = null;
            app.click();
            fetch('app.wasm', {{ method: 'POST' }}).then(app.posted);
            fetch('worker.js').then(app.read);
            tryAll();
            throw new Error('caused by input');
        }}, {{ once: true }});
        addEventListener('touchstart', () => app.touch(kept));
        addEventListener('beforeunload', app.leave, {{ once: true }});
        addEventListener('pagehide', () => navigator.sendBeacon('http://127.0.0.1:{port}/leak-pagehide'));
        window.ready = true;"
    );
    let site = app(&scratch, "click posted read touch leave", "<body>", &script);
    scratch.file("site/sends.js", sends(port));
    let worker = "connect('worker').then((send) => { onmessage = send; postMessage(0) })";
    let shared = "onconnect = async ({ ports: [port] }) => { port.onmessage = await connect('shared'); port.postMessage(0) }";
    scratch.file("site/worker.js", sends(port) + worker);
    let service = "onmessage = async ({ source }) => { onmessage = await connect('service'); source.postMessage(0) }";
    scratch.file("site/service.js", sends(port) + service);
    scratch.file("site/shared.js", sends(port) + shared);

    let (profile, ran) = record(&scratch, &site, &[UNTIL, "--runs=1"]);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let heard = Vec::from_iter(heard.try_iter());
    assert_eq!(Vec::from_iter(heard.iter().filter(|line| line.contains("leak"))), [""; 0]);
    for who in ["page", "worker", "shared", "service", "foreign"] {
        assert!(heard.contains(&format!("hello from {who}")), "{heard:?}");
    }
    let expected = [("click", "input"), ("read", "input"), ("touch", "input"), ("leave", "start")];
    assert_eq!(phases(&profile), expected.into());
    assert_eq!(profile["modules"][0]["uses"][0]["kept"], json!(["module"]));
}

#[test]
#[ignore = "needs Chromium"]
fn long_a_page_that_hangs_on_input_is_recorded_without_it() {
    let scratch = Scratch::new();
    let script = "onclick = () => { for (;;); }; app.main(); window.ready = true";
    let site = app(&scratch, "main", "", script);
    let (profile, ran) = record(&scratch, &site, &[UNTIL, "--runs=1", "--timeout=15s"]);
    says(&ran, "stopped answering the recording's own input");
    assert_eq!(
        (calls(&profile["modules"][0]), &profile["modules"][0]["instances"]),
        (1, &json!(1))
    );
}

fn actions_get_real_input_and_mark_the_result(browser: &str) {
    let scratch = Scratch::new();
    let html = "<button id=open>a</button><button id=hidden hidden></button><input><p style='margin-top: 200vh'>b";
    let script = "const [open, hidden, input, far] = document.querySelectorAll('button, input, p');
        open.onclick = (event) => event.isTrusted && app.open();
        hidden.onclick = app.hidden;
        input.onkeydown = ({ key }) => void (key === 'Enter' && input.value === 'Hé 1' && app.typed());
        far.onpointerdown = () => (far.onpointerup = app.far);
        window.ready = true";
    let site = app(&scratch, "open hidden typed far", html, script);
    let actions = "await waitFor(() => window.ready); await click('#open'); await click('#hidden');
        await visitor.markResult();
        await click('input'); await visitor.type('Hé 1'); await visitor.press('Enter');
        await visitor.move([5, 5]); await visitor.wheel([5, 5], 10); await visitor.drag('p', 'p');";
    let actions = scratch.file("actions.js", actions);
    let flags = ["--actions", &actions, "--runs=1", "--browser", browser];
    let (profile, _) = record(&scratch, &site, &flags);
    let expected = [("open", "start"), ("hidden", "start"), ("typed", "input"), ("far", "input")];
    assert_eq!(phases(&profile), expected.into());

    scratch.file("actions.js", "await visitor.markResult(); await visitor.press('Entr')");
    says(
        &hints(["record", &site, "-o", &scratch.path("p")]).args(flags).exits(1),
        "\"Entr\" is no key",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn actions_get_real_input_and_mark_the_result_in_chromium() {
    actions_get_real_input_and_mark_the_result("chromium");
}

#[test]
#[ignore = "needs Firefox"]
fn long_actions_get_real_input_and_mark_the_result_in_firefox() {
    actions_get_real_input_and_mark_the_result("firefox-esr");
}

#[test]
fn read_shows_phases_and_hints_follow_them() {
    let scratch = Scratch::new();
    let mut profile: Value =
        serde_json::from_slice(&crate::support::testdata("pgo/filter.profile")).unwrap();
    // The order of first calls is 4, 3, 2.
    profile["called"][0]["phase"] = json!("input");
    profile["called"][1]["phase"] = json!("frames");
    let path = scratch.file("app.profile", profile.to_string());
    let csv = hints(["read", &path, "--format=csv"]).succeeds().text();
    let rows = "0,2,,900,2700,start\n1,3,,100,600,frames\n2,4,,1,14004,input\n";
    assert_eq!(
        csv.replace('\r', ""),
        format!("order,function,name,calls,instructions,phase\n{rows}")
    );
    let text = hints(["read", &path]).succeeds().text();
    assert!(text.lines().nth(2).unwrap().ends_with("frames"), "{text}");

    let hinted = hints(["inject", "testdata/pgo/filter.wasm", "--from", &path]).succeeds().stdout;
    let listed = hints(["read", "-", "--format=json"]).feed(&hinted).json();
    let hinted = listed["modules"][0]["hints"].as_array().unwrap().iter();
    let priorities = hinted.map(|it| json!([it["function"], it["compilation_priority"]]));
    assert_eq!(Value::from_iter(priorities), json!([[2, 0], [3, 1], [4, 2]]));
}
