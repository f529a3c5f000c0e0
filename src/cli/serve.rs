//! `effortcast serve`

use std::io::{IsTerminal, stdout};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::home::Home;
use super::logging;
use super::settings::{ADMIN_KEY_VARIABLE, Connections, Database, Operator};
use crate::service::{AdminKey, DEMO, Limits, Service, keep_giving_memory_back};
use crate::store::Status;
use crate::{api, mcp, web};

const DEMO_PROJECT: [(&str, &str); 4] =
    [("kloc", "40"), ("kind", "new"), ("experience", "high"), ("integrations", "2")];
/// How long requests under way may take once a stop is asked for.
const GRACE: Duration = Duration::from_secs(20);
/// A connection that has been cut never says goodbye.
const CLOSING: Duration = Duration::from_secs(3);

#[derive(Args)]
#[command(
    after_help = "Examples:\n  effortcast serve --demo\n  DATABASE_URL=postgres://effortcast@db/effortcast effortcast serve --listen 0.0.0.0:8080"
)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "EFFORTCAST_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: String,

    /// Load a synthetic history, train it, and print a request to try
    #[arg(long, env = "EFFORTCAST_DEMO", value_parser = clap::builder::FalseyValueParser::new())]
    demo: bool,

    /// What this instance does
    #[arg(long, env = "EFFORTCAST_ROLE", default_value = "both")]
    role: Role,

    /// The sites whose pages may call the API from a browser, such as https://board.example.com [default: none]
    #[arg(long, env = "EFFORTCAST_CORS_ORIGINS", value_name = "ORIGINS")]
    cors_origins: Option<api::Origins>,

    /// The form of the log [default: text on a terminal, or else json]
    #[arg(long, env = "EFFORTCAST_LOG_FORMAT", value_name = "FORMAT")]
    log_format: Option<logging::Format>,

    #[command(flatten)]
    database: Database,

    #[command(flatten)]
    operator: Operator,

    #[command(flatten)]
    connections: Connections,

    #[command(flatten, next_help_heading = "Limits")]
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Role {
    /// Answer requests, and run jobs
    Both,
    /// Answer requests, and leave jobs to other instances
    Serve,
    /// Run jobs, and answer only /healthz, /readyz and /metrics
    Work,
}

impl Serve {
    pub fn run(self, home: &Home) -> Result<()> {
        let _log = logging::start(self.log_format);
        let runtime = Runtime::new()?;
        let ended = runtime.block_on(self.until_stopped(home));
        // Work whose request was given up must not hold the process past its grace.
        runtime.shutdown_background();
        ended
    }

    async fn until_stopped(self, home: &Home) -> Result<()> {
        let stop = stop_on_signal()?;
        let trackers = self.connections.trackers(home)?;
        let (admin_key, key_file) = self.operator.admin_key(home)?;
        let listener = TcpListener::bind(&self.listen).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {}; choose another address with --listen", self.listen))?;
        let url = local_url(listener.local_addr()?);
        let store = self.database.open(home).await?;
        let service = Service::new(store.clone(), &admin_key, trackers, self.limits, stop.clone())?;
        service.take_up_file_connections().await?;

        let (tasks, watched) = (TaskTracker::new(), store.clone());
        tokio::spawn(async move { watched.watch_reachability().await });
        tokio::spawn(keep_giving_memory_back());
        if self.role != Role::Serve {
            tasks.spawn(service.clone().work());
        }
        let router = match self.role {
            Role::Work => api::worker_router(service.clone()),
            _ => {
                let origins = self.cors_origins.clone().unwrap_or_default();
                api::router(service.clone(), web::routes(&service), mcp::route(origins.clone()), &origins)
            }
        };
        tasks.spawn(api::serve(listener, router, service.admission().patience(), stop.clone()));
        tracing::info!(version = env!("CARGO_PKG_VERSION"), url, "started");
        let greeted = match self.role {
            Role::Work => {
                println!("effortcast is listening on {url}, and only works on jobs");
                Ok(())
            }
            _ => self.greet(&service, home, &url, (admin_key, key_file)).await,
        };
        if greeted.is_err() {
            stop.cancel();
        }

        stop.cancelled().await;
        tracing::info!("stopping");
        tasks.close();
        if timeout(GRACE, tasks.wait()).await.is_err() {
            tracing::warn!("requests that were still under way are cut off");
        }
        timeout(CLOSING, store.close()).await.ok();
        greeted
    }

    async fn greet(
        &self,
        service: &Service,
        home: &Home,
        url: &str,
        (key, key_file): (AdminKey, Option<PathBuf>),
    ) -> Result<()> {
        if let Err(cause) = home.announce(url) {
            tracing::warn!("commands will not find this server by themselves: {cause:#}");
        }
        println!("effortcast is listening on {url}, and describes its API at {url}/docs");
        key_file.iter().for_each(|file| println!("The admin key is in {}", file.display()));
        if self.demo {
            show_demo(service, url, key_file.as_deref()).await?;
        }
        invite(service, url, &key, self.demo).await;
        Ok(())
    }
}

async fn show_demo(service: &Service, url: &str, key_file: Option<&Path>) -> Result<()> {
    let model = service.demo().await.context("cannot set up the demo")?;
    ensure!(model.status == Status::Ready, "the demo's model is {}", model.status);
    let key = match key_file {
        Some(file) => format!("$(cat {})", shlex::try_quote(&file.to_string_lossy())?),
        None => format!("${ADMIN_KEY_VARIABLE}"),
    };
    let features = DEMO_PROJECT.map(|(name, value)| format!("{name}={value}"));
    let query = format!("model={DEMO}&{}", features.join("&"));
    println!("\nThe model `{DEMO}` has learned a synthetic history. Ask it about a project:\n");
    println!("curl -H \"Authorization: Bearer {key}\" '{url}/estimate?{query}'");
    println!("\nOr, in another terminal: effortcast estimate --model {DEMO} {}", features.join(" "));
    println!("And for a date: effortcast schedule --model {DEMO} --release 4.2");
    Ok(())
}

/// Off a terminal the output may be kept in a log, which is no place for a link that signs in.
async fn invite(service: &Service, url: &str, key: &AdminKey, is_demo: bool) {
    let link = if stdout().is_terminal() { service.sign_in_link(key.reveal()).await.ok() } else { None };
    let next = if is_demo { web::going_to(&web::estimate_path(DEMO, &DEMO_PROJECT)) } else { String::new() };
    match link {
        Some(link) => println!(
            "\nOpen the web page with this link, which works once, within 15 minutes:\n\n{url}{}{next}",
            link.path()
        ),
        None => println!("\nThe web page is at {url}/app. `effortcast sign-in` prints a link that signs in."),
    }
}

/// How a client on this machine reaches the address.
fn local_url(address: SocketAddr) -> String {
    let reachable = if address.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, address.port()).into() } else { address };
    format!("http://{reachable}")
}

fn stop_on_signal() -> Result<CancellationToken> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    let stop = CancellationToken::new();
    let on_signal = stop.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            _ = terminate.recv() => {}
        }
        drop(on_signal);
    });
    Ok(stop)
}
