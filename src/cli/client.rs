//! How commands reach a server, and with which key.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;
use reqwest::{Method, Url, redirect};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use uuid::Uuid;

use super::home::Home;
use super::interrupt::{Interrupt, Interrupted};
use super::output::Bar;
use super::settings::{ADMIN_KEY_VARIABLE, given};
use crate::api::{Listing, Problem, WORKSPACE_HEADER};
use crate::error::{Code, Error};
use crate::service::check_workspace_name;
use crate::store::Status;

const URL_VARIABLE: &str = "EFFORTCAST_URL";
const KEY_VARIABLE: &str = "EFFORTCAST_KEY";
const WORKSPACE_VARIABLE: &str = "EFFORTCAST_WORKSPACE";
const USUAL_URL: &str = "http://127.0.0.1:8080";

#[derive(Args, Clone)]
#[command(about = None, long_about = None)]
pub struct Server {
    /// The server [default: the one that runs on the data folder]
    #[arg(long, global = true, env = URL_VARIABLE, hide_env_values = true)]
    url: Option<String>,

    /// The key to use [default: the local server's key, which is never sent to another server]
    #[arg(long, global = true, env = KEY_VARIABLE, hide_env_values = true)]
    key: Option<String>,

    /// The workspace to act in, for the operator's key [default: the key's own, or else `default`]
    #[arg(long, global = true, env = WORKSPACE_VARIABLE, value_name = "NAME")]
    workspace: Option<String>,
}

impl Server {
    /// Whether a flag names a server or a key. The environment may do so for all commands, and does not count.
    pub fn has_flags(&self) -> bool {
        self.url != std::env::var(URL_VARIABLE).ok() || self.key != std::env::var(KEY_VARIABLE).ok()
    }

    pub fn workspace(&self) -> Option<&str> {
        given(&self.workspace)
    }

    /// The same, unless it is only the environment that names it.
    pub fn workspace_by_flag(&self) -> Option<&str> {
        self.workspace().filter(|_| self.workspace != std::env::var(WORKSPACE_VARIABLE).ok())
    }

    /// For something that asks no server. It would otherwise seem to have worked on the one that was named.
    pub fn refuse_flags(&self, what: &str) -> Result<(), Error> {
        let refusal = || {
            Code::MalformedRequest
                .because(format!("{what} asks no server, so `--url` and `--key` would have no effect"))
        };
        if self.has_flags() { Err(refusal()) } else { Ok(()) }
    }

    pub fn client(&self, home: &Home) -> Result<Client> {
        let local = home.local_server().and_then(|url| Url::parse(&url).ok());
        let asked = given(&self.url).map(|url| {
            Url::parse(url)
                .ok()
                .filter(Url::has_host)
                .ok_or_else(|| Code::InvalidValue.because(format!("EFFORTCAST_URL must be such as {USUAL_URL}")))
        });
        let asked = asked.transpose()?;
        let local = local.filter(|local| asked.as_ref().is_none_or(|asked| is_same_server(asked, local)));
        let key = match (given(&self.key), &local, &asked) {
            (Some(key), ..) => key.trim().to_owned(),
            (None, Some(_), _) => match given(&std::env::var(ADMIN_KEY_VARIABLE).ok()) {
                Some(key) => key.trim().to_owned(),
                None => home.key().map_err(|cause| Code::Unauthorized.because(format!("set EFFORTCAST_KEY to a key of this server ({cause})")))?.reveal().to_owned(),
            },
            (None, None, Some(_)) => Err(Code::Unauthorized.because("that is not the local server, so it does not get the local key; set EFFORTCAST_KEY"))?,
            (None, None, None) => Err(Code::Unavailable.because(
                "no server is running. Start one with `effortcast serve`, or set EFFORTCAST_URL and EFFORTCAST_KEY; `estimate --history FILE` needs none",
            ))?,
        };
        let is_local = local.is_some();
        Client::new(local.or(asked).map_or_else(|| Url::parse(USUAL_URL), Ok)?, key, self.workspace(), is_local)
    }
}

fn is_same_server(asked: &Url, local: &Url) -> bool {
    let is_same_host = asked.host() == local.host() || asked.host_str() == Some("localhost") && is_loopback(local);
    is_same_host && asked.scheme() == local.scheme() && asked.port_or_known_default() == local.port_or_known_default()
}

fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

pub struct Client {
    http: reqwest::blocking::Client,
    url: Url,
    key: String,
}

impl Client {
    fn new(url: Url, key: String, workspace: Option<&str>, is_local: bool) -> Result<Self> {
        crate::trackers::install_tls();
        // Neither a redirect nor a proxy may take the key elsewhere.
        let mut http = reqwest::blocking::Client::builder().redirect(redirect::Policy::none());
        if let Some(name) = workspace {
            check_workspace_name(name)?;
            http = http.default_headers(HeaderMap::from_iter([(WORKSPACE_HEADER.parse()?, name.parse()?)]));
        }
        if is_local || is_loopback(&url) {
            http = http.no_proxy();
        }
        if url.scheme() == "http" {
            // Plain HTTP must work on a machine that has no certificates.
            http = http.tls_certs_only([]);
        }
        Ok(Self {
            http: http.connect_timeout(Duration::from_secs(10)).timeout(Duration::from_secs(900)).build()?,
            url,
            key,
        })
    }

    /// The address of a path that the server gave.
    pub fn address(&self, path: &str) -> String {
        format!("{}{path}", self.url.as_str().trim_end_matches('/'))
    }

    /// Each part of the path is escaped, so a name may hold anything.
    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        url.path_segments_mut().into_iter().for_each(|mut segments| _ = segments.pop_if_empty().extend(path));
        self.http.request(method, url).bearer_auth(&self.key)
    }

    pub fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.send(self.request(Method::GET, path))
    }

    /// A refusal comes back as the service's own [`Error`].
    pub fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let origin = self.url.origin().ascii_serialization();
        let unreachable = |cause: reqwest::Error| {
            Code::Unavailable.because(format!("cannot reach {origin}: {}", anyhow!(cause).root_cause()))
        };
        let response = request.send().map_err(unreachable)?;
        let (status, body) = (response.status(), response.bytes().map_err(unreachable)?);
        let stranger = || format!("{origin} answered {status}, and not as effortcast does");
        if !status.is_success() {
            let problem: Problem = serde_json::from_slice(&body).map_err(|_| Code::Unavailable.because(stranger()))?;
            return Err(Error::from(problem).into());
        }
        serde_json::from_slice(if body.is_empty() { b"null" } else { &body }).with_context(stranger)
    }

    /// Shows a job's progress until it ends, and gives it as it then stands. Ctrl-C cancels it.
    pub fn follow<T: DeserializeOwned>(
        &self,
        doing: &'static str,
        collection: &str,
        mut job: T,
        state: fn(&T) -> (Uuid, Status, f64),
    ) -> Result<T> {
        let (interrupt, bar) = (Interrupt::catch()?, Bar::new(doing));
        loop {
            let (id, status, progress) = state(&job);
            if status.has_ended() {
                return Ok(job);
            }
            if interrupt.was_pressed() {
                let cancel = self.request(Method::POST, &[collection, &id.to_string(), "cancel"]);
                match self.send::<IgnoredAny>(cancel) {
                    Err(error) if error.downcast_ref().is_some_and(|error: &Error| error.code == Code::JobEnded) => {}
                    cancelled => {
                        cancelled.context("the job could not be cancelled, and may still be running")?;
                        return Err(Interrupted.into());
                    }
                }
            }
            bar.set(progress);
            job = self.send(self.request(Method::GET, &[collection, &id.to_string()]).header("Prefer", "wait=1"))?;
        }
    }

    /// Every page of a listing, as one.
    pub fn list<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Listing<T>> {
        self.list_where(path, &())
    }

    pub fn list_where<T: DeserializeOwned>(&self, path: &[&str], filter: &impl Serialize) -> Result<Listing<T>> {
        let request = || self.request(Method::GET, path).query(filter);
        let mut all: Listing<T> = self.send(request())?;
        while let Some(after) = all.next {
            let page: Listing<T> = self.send(request().query(&[("after", after)]))?;
            all.items.extend(page.items);
            all.next = page.next;
        }
        Ok(all)
    }
}

/// As a query's names and values. reqwest's own encoder cannot repeat a name for a list.
pub fn pairs(parameters: &impl Serialize) -> Result<Vec<(String, String)>> {
    Ok(form_urlencoded::parse(serde_html_form::to_string(parameters)?.as_bytes()).into_owned().collect())
}
