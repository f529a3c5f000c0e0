//! `effortcast keys`, `effortcast sign-in` and `effortcast audit`

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;

use super::Context;
use super::output::{remark, table};
use crate::api::{KeyRequest, Listing, NewKey, SignInLink};
use crate::history::day_of;
use crate::store::{Access, AuditEntry, Key};

#[derive(Subcommand)]
#[command(
    after_help = "Examples:\n  effortcast keys create planning-board --role read\n  effortcast keys revoke planning-board"
)]
pub enum Command {
    /// List them, newest first (the default)
    List,
    /// Make one, and print its secret
    Create {
        /// What or whom it is for
        name: String,
        #[arg(long, default_value = "read")]
        role: Access,
    },
    /// Stop one from working
    Revoke {
        /// Its name or id
        name: String,
    },
}

#[derive(Args)]
#[command(after_help = "Examples:\n  effortcast audit\n  effortcast audit --all --json")]
pub struct Audit {
    /// List every change, and not only the last 50
    #[arg(long)]
    all: bool,
}

impl Audit {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let client = context.client()?;
        let changes: Listing<AuditEntry> = if self.all { client.list(&["audit"])? } else { client.get(&["audit"])? };
        let row = |AuditEntry { made_at, key_name, action, subject, subject_id, .. }: &AuditEntry| {
            let subject = subject.clone().unwrap_or_else(|| subject_id.to_string());
            [made_at.format("%F %T UTC").to_string(), key_name.clone(), action.to_string(), subject]
        };
        context.output.show(&changes, |changes| match changes.items.as_slice() {
            [] => "Nothing has been changed yet.".into(),
            changes => table(["when (UTC)", "key", "did", "to"], changes.iter().map(row)),
        })
    }
}

pub(super) fn sign_in(context: &Context) -> Result<()> {
    let client = context.client()?;
    let link: SignInLink = client.send(client.request(Method::POST, &["sign-in-links"]))?;
    context.output.show(&link, |link| client.address(&link.path))
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (client, output) = (context.client()?, &context.output);
        match self {
            Self::List => output.show(&client.list(&["keys"])?, list),
            Self::Create { name, role } => {
                let created = client.send(client.request(Method::POST, &["keys"]).json(&KeyRequest { name, role }))?;
                output.show(&created, |NewKey { record, key }| {
                    remark(&format!(
                        "This is the `{}` key `{}`. Keep it now: it cannot be shown again.",
                        record.role, record.name
                    ));
                    key.clone()
                })
            }
            Self::Revoke { name } => output
                .show(&client.send(client.request(Method::DELETE, &["keys", &name]))?, |()| {
                    format!("Revoked `{name}`.")
                }),
        }
    }
}

fn list(keys: &Listing<Key>) -> String {
    let row = |Key { name, role, created_at, revoked_at, .. }: &Key| {
        [
            name.clone(),
            role.to_string(),
            day_of(*created_at).to_string(),
            revoked_at.map(|time| day_of(time).to_string()).unwrap_or_default(),
        ]
    };
    match keys.items.as_slice() {
        [] => "There are no keys but the operator's own. Make one with `effortcast keys create NAME`.".into(),
        keys => table(["name", "role", "created", "revoked"], keys.iter().map(row)),
    }
}
