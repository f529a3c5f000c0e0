//! A Postgres that lacks what the service needs is refused at start, with the cause.

use std::sync::Arc;

use super::cluster::Cluster;
use crate::harness::{App, Home, execute};
use crate::histories::bids;
use crate::run::Run;

#[track_caller]
fn is_refused(home: &Arc<Home>, url: &str, words: &str) {
    Run::of(home.command().args(["serve", "--listen", "127.0.0.1:0", "--database-url", url])).fails(1, words);
}

#[test]
fn an_extension_that_cannot_be_used_is_named_with_the_remedy() {
    let (cluster, home) = (Cluster::start(), Home::on(None));
    let owner = cluster.url("localhost", cluster.port, "ours");
    let guest = owner.replace("effortcast@", "guest@");
    // A user needs the right to create in the database, to install even a trusted extension.
    execute(&owner, "CREATE USER guest; GRANT ALL ON SCHEMA public TO guest; CREATE SCHEMA elsewhere".into());
    is_refused(&home, &guest, "permission denied");
    execute(&owner, "GRANT CREATE ON DATABASE postgres TO guest; CREATE EXTENSION hstore SCHEMA elsewhere".into());
    is_refused(&home, &guest, "extension `hstore`, but its schema is not on this user's `search_path`");
    execute(&owner, "ALTER EXTENSION hstore SET SCHEMA public".into());
    App::with(&home, &["--database-url", &guest]).learn("bids", bids(20));
}

#[test]
fn pgbouncer_works_in_session_mode_and_is_refused_in_transaction_mode() {
    let (cluster, home) = (Cluster::start(), Home::on(None));
    let port = cluster.start_pgbouncer();
    let url = |mode: &str| format!("postgres://effortcast@127.0.0.1:{port}/{mode}");
    is_refused(&home, &url("transaction"), "pooler in transaction mode");
    let app = App::with(&home, &["--database-url", &url("session")]);
    app.learn("bids", bids(20));
    app.get("/estimate?size=40").expect(200);
}
