//! Where an instance keeps its data, and how it knows its operator.

use std::fs::{self, DirBuilder};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;

use crate::service::AdminKey;
use crate::store::Location;

pub const ADMIN_KEY_VARIABLE: &str = "EFFORTCAST_ADMIN_KEY";

#[derive(Args)]
pub struct Settings {
    /// The Postgres to use [default: one SQLite file in the data folder]
    #[arg(long, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,

    /// The folder for that file and the generated key [default: the user's data folder]
    #[arg(long, env = "EFFORTCAST_DATA_DIR", value_name = "FOLDER")]
    data_dir: Option<PathBuf>,

    /// The administrator's key, 24 characters or more [default: generated, and kept in the data folder]
    // Checked later, since clap would print a value that it refuses.
    #[arg(long, env = ADMIN_KEY_VARIABLE, value_name = "KEY", hide_env_values = true)]
    admin_key: Option<String>,
}

impl Settings {
    pub fn database(&self) -> Result<Location> {
        match given(&self.database_url) {
            None => {
                let file = self.data_dir()?.join("effortcast.db");
                // SQLite would make the file readable by all. Its journals take the file's mode.
                write_private(&file, "")?;
                Ok(Location::Sqlite { file })
            }
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                Ok(Location::Postgres { url: url.into() })
            }
            Some(_) => bail!("DATABASE_URL must start with postgres://; leave it unset to use the embedded database"),
        }
    }

    /// The key, and the file that it is kept in, unless it was given.
    pub fn admin_key(&self) -> Result<(AdminKey, Option<PathBuf>)> {
        if let Some(key) = given(&self.admin_key) {
            return Ok((key.parse().map_err(|why| anyhow!("{ADMIN_KEY_VARIABLE}: {why}"))?, None));
        }
        let file = self.data_dir()?.join("admin.key");
        write_private(&file, &format!("{}\n", AdminKey::generate().reveal()))?;
        let key = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
        Ok((key.parse().map_err(|why| anyhow!("{}: {why}; delete it to get a new one", file.display()))?, Some(file)))
    }

    fn data_dir(&self) -> Result<PathBuf> {
        let folder = self.data_dir.clone().or_else(|| Some(dirs::data_dir()?.join("effortcast")));
        let folder = std::path::absolute(folder.context("this user has no data folder; set EFFORTCAST_DATA_DIR")?)?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&folder)
            .with_context(|| format!("cannot make the data folder {}", folder.display()))?;
        Ok(folder)
    }
}

/// Compose and systemd pass a variable that is not set as an empty one.
fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().filter(|value| !value.is_empty())
}

/// Writes a file whole, for its owner alone, unless it is there already.
fn write_private(file: &Path, contents: &str) -> Result<()> {
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
        draft.write_all(contents.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(file).map(drop).map_err(|failure| failure.error)
    };
    match (!file.exists()).then(write) {
        Some(Err(error)) if error.kind() != ErrorKind::AlreadyExists => {
            Err(error).context(format!("cannot write {}", file.display()))
        }
        _ => Ok(()),
    }
}
