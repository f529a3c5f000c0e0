//! Starts the binary on a database of its own, and talks to it.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use reqwest::{Method, Url};
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection};
use tempfile::TempDir;

pub const ADMIN_KEY: &str = "an-admin-key-for-tests-only";

/// A data folder and a database, which outlive any one process.
pub struct Home {
    folder: TempDir,
    /// The server's URL, and the name of a database on it.
    postgres: Option<(String, String)>,
}

impl Home {
    pub fn new() -> Arc<Self> {
        Self::on(std::env::var("TEST_DATABASE_URL").ok())
    }

    /// On that Postgres server, or else on SQLite.
    pub fn on(server: Option<String>) -> Arc<Self> {
        let postgres = server.map(|server| {
            let name = format!("test_{}", uuid::Uuid::now_v7().simple());
            execute(&server, format!("CREATE DATABASE {name}"));
            (server, name)
        });
        // The space and the quote try whatever prints this path.
        Arc::new(Self { folder: TempDir::with_prefix("effortcast's data ").unwrap(), postgres })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The binary, with no setting but where its data is.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_effortcast"));
        command.env_clear().env("EFFORTCAST_DATA_DIR", self.folder()).env("EFFORTCAST_TEST_HOLDS", self.folder());
        command.envs(self.postgres_url().map(|url| ("DATABASE_URL", url)));
        command
    }

    /// The same, after those lines of shell.
    pub fn command_under(&self, limits: &str) -> Command {
        let (binary, mut command) = (self.command(), Command::new("bash"));
        command.env_clear().envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.args(["-c", &format!(r#"{limits}; exec "$0" "$@""#)]).arg(binary.get_program());
        command
    }

    pub fn postgres_url(&self) -> Option<String> {
        let (server, name) = self.postgres.as_ref()?;
        let mut url = Url::parse(server).unwrap();
        url.set_path(name);
        Some(url.into())
    }

    /// All that the database holds, as bytes.
    pub fn stored(&self) -> Vec<u8> {
        match self.postgres_url() {
            Some(url) => on_postgres(&url, async |connection| {
                let sql = "SELECT schema_to_xml('public', true, false, '')::text || coalesce(string_agg(encode(digest, 'escape'), ''), '') FROM api_keys";
                sqlx::query_scalar::<_, String>(sql).fetch_one(connection).await.unwrap().into_bytes()
            }),
            None => ["db", "db-wal"]
                .map(|end| std::fs::read(self.folder().join("effortcast").with_extension(end)).unwrap_or_default())
                .concat(),
        }
    }

    /// Gives the first column, which must be text.
    #[tokio::main(flavor = "current_thread")]
    pub async fn query(&self, sql: &'static str) -> Vec<String> {
        if let Some(url) = self.postgres_url() {
            return sqlx::query_scalar(sql).fetch_all(&mut PgConnection::connect(&url).await.unwrap()).await.unwrap();
        }
        let mut connection =
            SqliteConnectOptions::new().filename(self.folder().join("effortcast.db")).connect().await.unwrap();
        let found = sqlx::query_scalar(sql).fetch_all(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        found
    }

    /// What the instances that were started `with` flags have logged so far.
    pub fn log(&self) -> Vec<Value> {
        let log = std::fs::read_to_string(self.folder().join("log")).unwrap();
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines.map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{line} is not JSON"))).collect()
    }

    pub fn logged(&self, message: &str) -> Vec<Value> {
        self.log().into_iter().filter(|line| line["message"] == message).collect()
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if let Some((server, name)) = &self.postgres {
            execute(server, format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

pub fn execute(url: &str, sql: String) {
    on_postgres(url, async |connection| sqlx::raw_sql(AssertSqlSafe(sql)).execute(connection).await.unwrap());
}

#[tokio::main(flavor = "current_thread")]
async fn on_postgres<T>(url: &str, work: impl AsyncFnOnce(&mut PgConnection) -> T) -> T {
    work(&mut PgConnection::connect(url).await.unwrap()).await
}

/// A running `effortcast serve`. Dropping it kills it.
pub struct App {
    pub url: String,
    pub process: Child,
    pub output: Lines<BufReader<ChildStdout>>,
    pub home: Arc<Home>,
    client: Client,
}

impl App {
    pub fn start() -> Self {
        Self::start_in(&Home::new())
    }

    pub fn start_in(home: &Arc<Home>) -> Self {
        Self::start_with(home, |command| command.env("EFFORTCAST_ADMIN_KEY", ADMIN_KEY).env("RUST_LOG", "error"))
    }

    /// It logs as it does by default, to the home's log.
    pub fn with(home: &Arc<Home>, flags: &[&str]) -> Self {
        let log = File::options().create(true).append(true).open(home.folder().join("log")).unwrap();
        Self::start_with(home, |command| command.env("EFFORTCAST_ADMIN_KEY", ADMIN_KEY).args(flags).stderr(log))
    }

    pub fn start_with(home: &Arc<Home>, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let mut command = home.command();
        Self::spawn(home, adjust(command.args(["serve", "--listen", "127.0.0.1:0"])))
    }

    pub fn spawn(home: &Arc<Home>, command: &mut Command) -> Self {
        effortcast::trackers::install_tls();
        let client = Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .tls_certs_only([])
            .timeout(None)
            .build()
            .unwrap();
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
        let greeting = output.next().expect("the service did not start").unwrap();
        let url = greeting.split([' ', ',']).find(|word| word.starts_with("http://")).unwrap().to_owned();
        Self { url, process, output, home: home.clone(), client }
    }

    /// Asks it to stop, and checks that it does so cleanly.
    #[cfg(unix)]
    pub fn terminate(&mut self) {
        self.signal("TERM");
        assert!(self.process.wait().unwrap().success());
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        signal(&self.process, name);
    }

    /// Sends the head of a POST with the admin key, and leaves the body to the caller.
    pub fn begin_post(&self, path: &str, length: usize) -> TcpStream {
        let mut socket = self.connect();
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {ADMIN_KEY}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
        );
        socket.write_all(head.as_bytes()).unwrap();
        socket
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(self.url.trim_start_matches("http://")).unwrap()
    }

    /// The job at this path, once it has ended.
    pub fn ended(&self, path: &str) -> Value {
        Reply::to(self.request(Method::GET, path).header("Prefer", "respond-async, wait=300")).expect(200)
    }

    /// Every job on the dataset then goes on running until it is released.
    pub fn hold_jobs(&self, dataset: &str) {
        std::fs::write(self.hold(dataset), "").unwrap();
    }

    pub fn release_jobs(&self, dataset: &str) {
        std::fs::remove_file(self.hold(dataset)).unwrap();
    }

    fn hold(&self, dataset: &str) -> std::path::PathBuf {
        self.home.folder().join(self.get(&format!("/datasets/{dataset}")).expect(200)["id"].as_str().unwrap())
    }

    /// Gives the path of a training that does not end by itself.
    pub fn train_and_hold(&self, dataset: &str) -> String {
        self.hold_jobs(dataset);
        self.post("/models", json!({"dataset": dataset})).job()
    }

    /// Returns once the job at this path shows progress.
    pub fn under_way(&self, path: &str) {
        let job = eventually(|| Some(self.get(path).expect(200)).filter(|job| number(&job["progress"]) > 0.0));
        assert_eq!(job["status"], "training");
    }

    /// A request with no key.
    pub fn bare(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.bare(method, path).bearer_auth(ADMIN_KEY)
    }

    pub fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path))
    }

    pub fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path))
    }

    pub fn post(&self, path: &str, body: impl ToString) -> Reply {
        Reply::to(self.request(Method::POST, path).body(body.to_string()))
    }

    /// The value of the series with this name and these labels.
    pub fn metric(&self, series: &str) -> f64 {
        let metrics = self.get("/metrics").expect(200);
        let value = metrics.as_str().unwrap().lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("{metrics} lacks {series}")).parse().unwrap()
    }

    /// Uploads a history whose target is `effort`.
    pub fn upload(&self, name: &str, file: impl ToString) -> Value {
        self.post(&format!("/datasets?name={name}&target=effort&unit=hours"), file).expect(201)
    }

    /// Trains a model, and waits until it is ready.
    pub fn train(&self, request: Value) -> Value {
        let model =
            Reply::to(self.request(Method::POST, "/models").header("Prefer", "wait=300").json(&request)).expect(201);
        assert_eq!(model["status"], "ready", "{model}");
        model
    }

    /// Gives the secret of a new key, which is named for its role.
    pub fn key(&self, role: &str) -> String {
        self.post("/keys", json!({"name": role, "role": role})).expect(201)["key"].as_str().unwrap().to_owned()
    }

    pub fn learn(&self, name: &str, file: impl ToString) -> Value {
        self.upload(name, file);
        self.train(json!({"dataset": name}))
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Reply {
    pub fn to(request: RequestBuilder) -> Self {
        let (client, request) = request.build_split();
        let request = request.unwrap();
        let (method, url, response) =
            (request.method().clone(), request.url().clone(), client.execute(request).unwrap());
        let (status, headers, text) =
            (response.status().as_u16(), response.headers().clone(), response.text().unwrap());
        let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
        crate::schema::check(&method, url.path(), status, &body);
        Self { status, headers, body }
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        self.body
    }

    /// The path of the job that this started.
    #[track_caller]
    pub fn job(self) -> String {
        assert_eq!(self.status, 202, "{}", self.body);
        self.headers["location"].to_str().unwrap().to_owned()
    }

    /// Checks that this is a problem with that status and code, whose detail has those words.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str, words: &str) {
        assert_eq!(
            (self.status, &self.body["status"], &self.body["code"]),
            (status, &json!(status), &json!(code)),
            "{}",
            self.body
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert!(self.body["detail"].as_str().unwrap().contains(words), "{} lacks {words}", self.body);
    }
}

#[cfg(unix)]
pub fn signal(process: &Child, name: &str) {
    let kill = format!("kill -{name} {}", process.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// Asks until there is an answer. The deadline only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(240);
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// One field of each object in a list.
pub fn pluck(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The cookie of a browser that has signed in with this key.
pub fn session(app: &App, key: &str) -> String {
    let signed_in = Reply::to(app.bare(Method::POST, "/app/sign-in").body(format!("key={key}")));
    signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
}

pub fn page(app: &App, path: &str) -> String {
    app.bare(Method::GET, path).header("cookie", session(app, ADMIN_KEY)).send().unwrap().text().unwrap()
}
