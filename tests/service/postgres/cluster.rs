//! A Postgres server of a test's own, on TCP with TLS, and a link to it that can be cut.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use tempfile::TempDir;

const NOBODY: u32 = 65_534;
/// It takes nothing but TLS. Its certificate is for `localhost`, from the authority `ours.pem`.
const SET_UP: &str = "set -e; umask 077
    key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -x509'
    for name in ours theirs; do openssl req $key -subj /CN=$name -keyout $name.key -out $name.pem; done
    initdb -D data -U effortcast -E UTF8 --no-locale --no-sync
    openssl req $key -subj /CN=localhost -CA ours.pem -CAkey ours.key -keyout data/server.key -out data/server.crt \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
    echo 'hostssl all all 127.0.0.1/32 trust' > data/pg_hba.conf";

pub struct Cluster {
    folder: TempDir,
    pub port: u16,
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Cluster {
    pub fn start() -> Self {
        let folder = TempDir::new_in("/tmp").unwrap();
        // Postgres refuses to run as root.
        if folder.path().metadata().unwrap().uid() == 0 {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let cluster = Self { folder, port: free_port() };
        cluster.run(SET_UP);
        cluster.resume();
        cluster
    }

    pub fn resume(&self) {
        self.run(&format!("pg_ctl start -D data -l log -w -o '-h 127.0.0.1 -p {} -k /tmp -c ssl=on'", self.port));
    }

    /// `mode` is `fast`, or `immediate` for a crash.
    pub fn stop(&self, mode: &str) {
        self.run(&format!("pg_ctl stop -D data -m {mode}"));
    }

    /// Gives its port. It has a database for each mode of pooling, named after that.
    pub fn start_pgbouncer(&self) -> u16 {
        let (port, server) = (free_port(), format!("host=127.0.0.1 port={} dbname=postgres", self.port));
        let settings = format!(
            "[databases]\nsession = {server} pool_mode=session\ntransaction = {server} pool_mode=transaction\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nserver_tls_sslmode = require\n\
             auth_type = trust\nauth_file = users\npidfile = pgbouncer.pid\nlogfile = pgbouncer.log"
        );
        self.run(&format!(r#"echo '{settings}' > pgbouncer.ini; echo '"effortcast" ""' > users"#));
        self.run("PATH=$PATH:/usr/sbin pgbouncer --daemon pgbouncer.ini > /dev/null");
        crate::harness::eventually(|| TcpStream::connect(("127.0.0.1", port)).ok());
        port
    }

    pub fn url(&self, host: &str, port: u16, authority: &str) -> String {
        let authority = self.folder.path().join(authority).with_extension("pem");
        format!("postgres://effortcast@{host}:{port}/postgres?sslmode=verify-full&sslrootcert={}", authority.display())
    }

    fn run(&self, script: &str) {
        let (folder, mut shell) = (self.folder.path(), Command::new("sh"));
        let owner = folder.metadata().unwrap();
        let output = shell.args(["-c", script]).current_dir(folder).uid(owner.uid()).gid(owner.gid()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.run("kill -QUIT $(cat pgbouncer.pid); pg_ctl stop -D data -m immediate || true");
    }
}

/// A cut swallows all that is sent, and tells neither end. The connections of that time never work again.
pub struct Link {
    pub port: u16,
    /// Counts cuts and mends, so it is odd while the link is cut.
    era: Arc<AtomicUsize>,
    carried: Arc<AtomicUsize>,
}

impl Link {
    pub fn to(server_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let link = Self { port: listener.local_addr().unwrap().port(), era: Arc::default(), carried: Arc::default() };
        let (era, carried) = (link.era.clone(), link.carried.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (server, born) = (TcpStream::connect(("127.0.0.1", server_port)).unwrap(), era.load(SeqCst));
                for (from, to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                    let (era, carried) = (era.clone(), carried.clone());
                    thread::spawn(move || carry(from, to, &carried, || born % 2 == 0 && era.load(SeqCst) == born));
                }
            }
        });
        link
    }

    /// In both directions, since this was last asked.
    pub fn messages(&self) -> usize {
        self.carried.swap(0, SeqCst)
    }

    pub fn cut_or_mend(&self) {
        self.era.fetch_add(1, SeqCst);
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, carried: &AtomicUsize, is_live: impl Fn() -> bool) {
    let mut buffer = [0; 16_384];
    to.set_nodelay(true).unwrap();
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        carried.fetch_add(1, SeqCst);
        if is_live() && to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    if is_live() {
        to.shutdown(Shutdown::Both).ok();
    }
}
