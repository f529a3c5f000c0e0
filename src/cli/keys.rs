//! `effortcast keys` and `effortcast sign-in`

use anyhow::Result;
use clap::Subcommand;
use reqwest::Method;

use super::Context;
use super::output::{remark, table};
use crate::api::{KeyRequest, Listing, NewKey, SignInLink};
use crate::store::{Access, Key};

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

pub(super) fn sign_in(context: &Context) -> Result<()> {
    let client = context.client()?;
    let link: SignInLink = client.send(client.request(Method::POST, &["sign-in-links"]))?;
    context.output.show(&link, |link| client.address(&link.path))
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (client, output) = (context.client()?, &context.output);
        match self {
            Self::List => output.show(&client.list("keys")?, list),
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
            created_at.date_naive().to_string(),
            revoked_at.map(|time| time.date_naive().to_string()).unwrap_or_default(),
        ]
    };
    match keys.items.as_slice() {
        [] => "There are no keys but the operator's own. Make one with `effortcast keys create NAME`.".into(),
        keys => table(["name", "role", "created", "revoked"], keys.iter().map(row)),
    }
}
