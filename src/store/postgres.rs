//! What the service needs of a Postgres server, checked at start so that a lack is refused with its cause.

use std::collections::HashSet;

use sqlx::{PgConnection, PgPool, Row};

use super::{Error, Result};

/// Those that the job queue needs: each one's name, a test of whether it can be used, and whether it is still needed
/// once the queue's tables are made.
const EXTENSIONS: [(&str, &str, bool); 2] = [
    ("pgcrypto", "SELECT to_regproc('gen_random_bytes') IS NOT NULL", false),
    ("hstore", "SELECT to_regtype('hstore') IS NOT NULL", true),
];

/// Locks, settings and prepared statements need each connection to keep a server process to itself. A pooler in
/// transaction mode gives two connections the same one, or one connection several.
pub(super) async fn check_sessions(pool: &PgPool) -> Result<()> {
    let (mut first, mut second) = (pool.acquire().await?, pool.acquire().await?);
    let (of_first, of_second) = (server_processes(&mut first).await?, server_processes(&mut second).await?);
    if of_first.len() == 1 && of_second.len() == 1 && of_first != of_second { Ok(()) } else { Err(Error::Pooled) }
}

/// The ids of the server processes that answer four unprepared queries.
async fn server_processes(connection: &mut PgConnection) -> Result<HashSet<i32>> {
    let mut processes = HashSet::new();
    for _ in 0..4 {
        processes.insert(sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(&mut *connection).await?.try_get(0)?);
    }
    Ok(processes)
}

/// Call this after the queue's migrations, which create the extensions where they can, with their `failure` if any.
pub(super) async fn check_extensions(pool: &PgPool, failure: Option<&Error>) -> Result<()> {
    for (name, is_usable, is_always_needed) in EXTENSIONS {
        if failure.is_none() && !is_always_needed || sqlx::query_scalar(is_usable).fetch_one(pool).await? {
            continue;
        }
        let sql = "SELECT installed_version IS NOT NULL FROM pg_available_extensions WHERE name = $1";
        let remedy = match sqlx::query_scalar(sql).bind(name).fetch_optional(pool).await? {
            None => "the server does not have it; install Postgres's contrib package".into(),
            Some(true) => "its schema is not on this user's `search_path`; add it there".into(),
            Some(false) => {
                let cause = failure.map(|cause| format!(" ({cause})")).unwrap_or_default();
                format!("it is not installed{cause}; have the database's owner run `CREATE EXTENSION {name}`")
            }
        };
        return Err(Error::Extension { name, remedy });
    }
    Ok(())
}
