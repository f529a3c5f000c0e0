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

/// Those that answer a few queries, which are not prepared.
async fn server_processes(connection: &mut PgConnection) -> Result<HashSet<i32>> {
    let mut processes = HashSet::new();
    for _ in 0..4 {
        processes.insert(sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(&mut *connection).await?.try_get(0)?);
    }
    Ok(processes)
}

/// After the queue's migrations, which create the extensions where they can.
pub(super) async fn check_extensions(pool: &PgPool, is_migrated: bool) -> Result<()> {
    for (name, is_usable, lasts) in EXTENSIONS {
        if is_migrated && !lasts || sqlx::query_scalar(is_usable).fetch_one(pool).await? {
            continue;
        }
        let sql = "SELECT installed_version IS NOT NULL FROM pg_available_extensions WHERE name = $1";
        let mend = match sqlx::query_scalar(sql).bind(name).fetch_optional(pool).await? {
            None => "the server does not have it; install Postgres's contrib package".into(),
            Some(true) => "its schema is not on this user's `search_path`; add it there".into(),
            Some(false) => format!("it could not be created; have the database's owner run `CREATE EXTENSION {name}`"),
        };
        return Err(Error::Extension { name, mend });
    }
    Ok(())
}
