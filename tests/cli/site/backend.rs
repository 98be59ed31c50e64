//! `--fallback` and `--proxy`, with a backend that the test starts on the loopback address.

use super::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

struct Backend {
    url: String,
    /// The head of each request in lower case, and its body.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Backend {
    /// It sends this page for `/orders`, which `/login` leads to. `/api/echo` is a WebSocket.
    fn start(page: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let backend = Backend { url: url.clone(), requests: Arc::default() };
        let (requests, page) = (backend.requests.clone(), page.to_string());
        thread::spawn(move || {
            for stream in listener.incoming() {
                let (requests, url, page) = (requests.clone(), url.clone(), page.clone());
                thread::spawn(move || answer(stream.unwrap(), &requests, &url, &page));
            }
        });
        backend
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn answer(mut stream: TcpStream, requests: &Mutex<Vec<String>>, url: &str, page: &str) {
    let mut start = [0; 13];
    if stream.peek(&mut start).is_ok() && start == *b"GET /api/echo" {
        let mut socket = tungstenite::accept(stream).unwrap();
        while let Ok(tungstenite::Message::Text(text)) = socket.read() {
            requests.lock().unwrap().push(format!("message {text}"));
            socket.send(text.as_str().into()).unwrap();
        }
        return;
    }
    let (mut reader, mut request) = (BufReader::new(&stream), String::new());
    while reader.read_line(&mut request).unwrap() > 2 {}
    request.make_ascii_lowercase();
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: "));
    reader.take(length.map_or(0, |it| it.parse().unwrap())).read_to_string(&mut request).unwrap();
    let (head, body) = match request.split(' ').nth(1).unwrap() {
        "/login" => (format!("302 Found\r\nlocation: {url}/orders"), ""),
        "/orders" => ("200 OK\r\ncontent-type: text/html".into(), page),
        _ => ("200 OK".into(), "from the backend"),
    };
    requests.lock().unwrap().push(request);
    write!(stream, "HTTP/1.1 {head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
}

#[test]
#[ignore = "needs Chromium"]
fn an_app_gets_its_fallback_page_and_reaches_its_backend() {
    let (scratch, backend) = (Scratch::new(), Backend::start(""));
    let page = format!(
        "<base href=/><script type=module>
        const reply = await fetch('/api/session?a=1', {{ method: 'POST', body: 'hello' }});
        if (await reply.text() !== 'from the backend') throw new Error('no backend');
        if ((await fetch('/apis')).status !== 404) throw new Error('a fallback for a script');
        const socket = new WebSocket(location.origin.replace('http', 'ws') + '/api/echo');
        socket.onopen = () => socket.send('ping');
        socket.onmessage = () => {RUN}</script>"
    );
    let (site, proxy) = (site(&scratch, "site", &page), format!("--proxy=/api={}", backend.url));
    let flags = [UNTIL, "--runs=1", "--entry=orders/7", "--fallback=index.html", &proxy];
    let (profile, _) = record(&scratch, &site, &flags);
    assert_eq!(profile["pages"][0]["path"], "index.html");
    assert_eq!(profile["modules"][0]["uses"][0]["page"], "index.html");
    let [post, message] = &backend.requests()[..] else { panic!("{:?}", backend.requests()) };
    assert!(post.starts_with("post /api/session?a=1 ") && post.ends_with("\r\nhello"), "{post}");
    assert!(post.contains(&format!("origin: {}\r\n", backend.url)), "{post}");
    assert!(post.contains(&format!("host: {}\r\n", &backend.url["http://".len()..])), "{post}");
    assert_eq!(message, "message ping");

    // A timed visit has another protocol.
    let (from, fast) = (scratch.path("site.profile"), scratch.path("fast"));
    hints(["optimize", &site, "--from", &from, "-o", &fast]).args(flags).succeeds();
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_the_backend_makes_is_recorded() {
    let (scratch, backend) = (Scratch::new(), Backend::start("<script src=glue.js></script>"));
    let (site, proxy) = (site(&scratch, "site", ""), format!("--proxy=/={}", backend.url));
    scratch.file("site/glue.js", RUN);
    let (profile, _) = record(&scratch, &site, &[UNTIL, "--runs=1", "--entry=login", &proxy]);
    assert_eq!(calls(&profile["modules"][0]), 5);
    assert_eq!(backend.requests().len(), 2);
    let (from, fast) = (scratch.path("site.profile"), scratch.path("fast"));
    let ran = hints(["optimize", &site, "--from", &from, "-o", &fast, "--always"]).succeeds();
    assert!(ran.text().contains(": now "), "{}", ran.text());
}

#[test]
#[ignore = "needs Chromium"]
fn the_input_of_a_recording_does_not_even_read_from_the_backend() {
    let (scratch, backend) = (Scratch::new(), Backend::start(""));
    // The module gets one more call once the request has failed, which shows that the button was clicked.
    let page = format!(
        "<button onclick=\"fetch('/api/like').catch(() => fetch('note.txt')).then(it => it.ok && again())\">Like</button>
        <script type=module>await fetch('/api/list'); window.again = () => {RUN}; again()</script>"
    );
    let (site, proxy) = (site(&scratch, "site", &page), format!("--proxy=/api={}", backend.url));
    scratch.file("site/note.txt", "a file of the site");
    let (profile, _) = record(&scratch, &site, &[UNTIL, "--runs=1", &proxy]);
    assert!(calls(&profile["modules"][0]) > 5);
    let [only] = &backend.requests()[..] else { panic!("{:?}", backend.requests()) };
    assert!(only.starts_with("get /api/list "), "{only}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_backend_that_does_not_answer_is_named() {
    let (scratch, listener) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(drop));
    let flags = [UNTIL, "--entry=orders", &format!("--proxy=/={url}")];
    let ran = hints(["record", &site(&scratch, "site", "")]).args(flags).exits(1);
    says(&ran, &format!("/orders: {url} did not answer"));
}

#[test]
fn a_fallback_page_must_be_one_of_the_site() {
    let scratch = Scratch::new();
    let ran = hints(["record", &site(&scratch, "site", ""), "--fallback=../gone.html"]).exits(1);
    says(&ran, "has no ../gone.html for --fallback");
}
