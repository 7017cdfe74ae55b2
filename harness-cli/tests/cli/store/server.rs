//! A PostgreSQL server on the loopback interface, which stops when the test process exits.

use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::run;

/// The UID of `nobody`, used because PostgreSQL does not run as root.
const NOBODY_UID: u32 = 65534;
/// Only this user needs a password.
pub const USER_WITH_PASSWORD: &str = "ada";
const HBA_CONFIG: &str = "host all ada 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust\n";

/// Generates a CA, a server certificate for `localhost` signed by it, and an unrelated second CA.
const CERTIFICATE_SCRIPT: &str = "
    key='-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes'
    for name in authority stranger; do openssl req -x509 $key -subj /CN=$name -keyout $name.key -out $name.pem; done
    echo subjectAltName=DNS:localhost,DNS:db.example.com > names
    openssl req $key -subj /CN=localhost -keyout data/server.key |
        openssl x509 -req -sha256 -CA authority.pem -CAkey authority.key -set_serial 1 -extfile names -out data/server.crt
    chmod 600 data/server.key";

static BIN_DIRECTORY: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    let configured = Command::new("pg_config").arg("--bindir").output().ok();
    let configured = configured.map(|output| PathBuf::from(String::from_utf8_lossy(&output.stdout).trim()));
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut directories =
        on_path.into_iter().chain(configured).chain(versions.map(|version| version.path().join("bin")));
    let found =
        directories.find(|directory| ["initdb", "pg_ctl", "psql"].iter().all(|name| directory.join(name).is_file()));
    if found.is_none() {
        assert!(std::env::var_os("CI").is_none(), "PostgreSQL is not installed, and CI may not skip its tests");
        // Write to stderr directly, because the test runner captures `eprintln!`.
        std::io::stderr().write_all(b"\nSKIPPED: every PostgreSQL test, as no server is installed\n").unwrap();
    }
    found
});

pub struct Server {
    bin_directory: &'static Path,
    pub directory: PathBuf,
    pub port: u16,
    user: Option<u32>,
    database_count: AtomicUsize,
    /// Stops the server and deletes its directory when its stdin closes, even if the test process is killed.
    cleanup_process: Option<Child>,
}

impl Server {
    /// Returns the server shared by all tests, or `None` if PostgreSQL is not installed.
    pub fn get_shared() -> Option<&'static Self> {
        static SHARED: LazyLock<Option<Server>> = LazyLock::new(Server::start_dedicated);
        SHARED.as_ref()
    }

    /// Starts a separate server, which the test may stop.
    pub fn start_dedicated() -> Option<Self> {
        let bin_directory = BIN_DIRECTORY.as_deref()?;
        // `TMPDIR` may not be accessible to the server's user.
        let directory = tempfile::Builder::new().prefix("harness-postgres-").tempdir_in("/tmp").unwrap().keep();
        let user = (directory.metadata().unwrap().uid() == 0).then_some(NOBODY_UID);
        chown(&directory, user, user).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server =
            Self { bin_directory, directory, port, user, database_count: AtomicUsize::new(0), cleanup_process: None };
        let mut cleanup_process =
            server.build_shell_command(r#"read -r line; pg_ctl -D data stop -m immediate; rm -r "$PWD""#);
        cleanup_process.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        server.cleanup_process = Some(cleanup_process.spawn().unwrap());
        let settings = format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nssl = on\nfsync = off"
        );
        server.run(&format!(
            "initdb -D data -U postgres -E UTF8 --no-locale --no-sync\n{CERTIFICATE_SCRIPT}\n\
             echo \"{HBA_CONFIG}\" > data/pg_hba.conf\necho \"{settings}\" >> data/postgresql.conf"
        ));
        server.start();
        Some(server)
    }

    pub fn start(&self) {
        self.run("pg_ctl -D data -l log -w start > /dev/null");
    }

    /// Simulates a crash: there is no clean shutdown, and the next start runs recovery.
    pub fn kill(&self) {
        self.run("pg_ctl -D data -w stop -m immediate");
    }

    /// Creates an empty database and returns its name.
    pub fn create_database(&self) -> String {
        let name = format!("team{}", self.database_count.fetch_add(1, Ordering::Relaxed));
        self.execute_sql("postgres", &format!("CREATE DATABASE {name}"));
        name
    }

    pub fn database_url(&self, database: &str) -> String {
        format!("postgresql://postgres@127.0.0.1:{}/{database}", self.port)
    }

    /// Executes `sql` and returns one line per row, with columns separated by `|`.
    #[track_caller]
    pub fn execute_sql(&self, database: &str, sql: &str) -> String {
        let mut psql = Command::new(self.bin_directory.join("psql"));
        psql.env_clear().args([
            "-XAtq",
            "-v",
            "ON_ERROR_STOP=1",
            &(self.database_url(database) + "?sslmode=disable&client_encoding=UTF8"),
        ]);
        run(&mut psql, sql).ok().stdout.trim_end().into()
    }

    #[track_caller]
    fn run(&self, script: &str) {
        run(&mut self.build_shell_command(&format!("set -e\n{script}")), "").ok();
    }

    fn build_shell_command(&self, script: &str) -> Command {
        let path = format!("{}:{}", self.bin_directory.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]).current_dir(&self.directory).env_clear().env("PATH", path).env("LC_ALL", "C");
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.cleanup_process.take().unwrap().wait().unwrap();
    }
}
