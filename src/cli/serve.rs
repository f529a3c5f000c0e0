//! `effortcast serve`

use std::io::{IsTerminal, stderr, stdout};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::serve::ListenerExt;
use clap::Args;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::home::Home;
use super::settings::{ADMIN_KEY_VARIABLE, Config, Settings};
use crate::service::{AdminKey, DEMO, Service};
use crate::store::{Status, Store};
use crate::{api, web};

const USUAL_LOG: &str = "warn,effortcast=info,sqlx=error,apalis_core=error";
const DEMO_PROJECT: [(&str, &str); 4] =
    [("kloc", "40"), ("kind", "new"), ("experience", "high"), ("integrations", "2")];
/// How long requests under way may take once a stop is asked for.
const GRACE: Duration = Duration::from_secs(20);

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

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    config: Config,
}

impl Serve {
    #[tokio::main]
    pub async fn run(self, home: &Home) -> Result<()> {
        let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| USUAL_LOG.into());
        tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr).with_ansi(stderr().is_terminal()).init();
        let stop = stop_on_signal()?;
        let connections = self.config.connections()?;
        let (admin_key, key_file) = self.settings.admin_key(home)?;
        let listener = TcpListener::bind(&self.listen).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {}; choose another address with --listen", self.listen))?;
        let url = local_url(listener.local_addr()?);
        let store = Store::open(&self.settings.database(home)?).await?;
        let service = Service::new(store.clone(), &admin_key, connections, stop.clone())?;

        let worker = tokio::spawn(service.clone().work());
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let server = axum::serve(listener, api::router(service.clone(), web::routes()))
            .with_graceful_shutdown(stop.clone().cancelled_owned());
        let server = tokio::spawn(server.into_future());
        if let Err(cause) = home.announce(&url) {
            tracing::warn!("commands will not find this server by themselves: {cause:#}");
        }
        println!("effortcast is listening on {url}, and describes its API at {url}/docs");
        key_file.iter().for_each(|file| println!("The admin key is in {}", file.display()));
        let demo = if self.demo { show_demo(&service, &url, key_file.as_deref()).await } else { Ok(()) };
        match demo {
            Ok(()) => invite(&service, &url, &admin_key, self.demo).await,
            Err(_) => stop.cancel(),
        }

        stop.cancelled().await;
        let drained = async {
            let _ = tokio::join!(server, worker);
            store.close().await;
        };
        tokio::time::timeout(GRACE, drained).await.context("stopped with requests still under way")?;
        demo
    }
}

async fn show_demo(service: &Service, url: &str, key_file: Option<&Path>) -> Result<()> {
    let model = service.demo().await.context("cannot set up the demo")?;
    ensure!(model.status == Status::Ready, "the demo's model is {}", model.status);
    let key = match key_file {
        Some(file) => format!("$(cat {})", shlex::try_quote(&file.to_string_lossy())?),
        None => format!("${ADMIN_KEY_VARIABLE}"),
    };
    let query = format!("model={DEMO}&{}", DEMO_PROJECT.map(|(name, value)| format!("{name}={value}")).join("&"));
    println!("\nThe model `{DEMO}` has learned a synthetic history. Ask it about a project:\n");
    println!("curl -H \"Authorization: Bearer {key}\" '{url}/estimate?{query}'");
    println!(
        "\nOr, in another terminal: effortcast estimate --model {DEMO} kloc=40 kind=new experience=high integrations=2"
    );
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
