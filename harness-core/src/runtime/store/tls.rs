//! Connection settings for PostgreSQL. Certificates are always verified, and remote hosts require TLS by default.

use std::net::IpAddr;
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::driver::store_error;
use crate::error::Result;
use crate::host::project::Project;

/// Returns the driver's config and TLS connector for `url`.
pub(crate) fn configure_connection(
    project: Project<'_>,
    url: &str,
    password: Option<&str>,
) -> Result<(Config, MakeRustlsConnect)> {
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let mut pairs: Vec<_> = query.split('&').filter(|pair| !pair.is_empty()).map(String::from).collect();
    // `tokio_postgres` supports neither `verify-full` nor `sslrootcert`.
    let mut take_parameter = |key: &str, variable: &str| {
        let last_pair = pairs.extract_if(.., |pair| pair.starts_with(key)).last();
        last_pair.and_then(|pair| pair.strip_prefix(key).map(String::from)).or_else(|| project.host.env(variable))
    };
    let (mode, root_certificate_file) =
        (take_parameter("sslmode=", "PGSSLMODE"), take_parameter("sslrootcert=", "PGSSLROOTCERT"));
    pairs.extend(password.map(|password| format!("password={}", password.replace('&', "%26"))));
    let mut config: Config =
        format!("{base}?{}", pairs.join("&")).parse().map_err(|error: tokio_postgres::Error| {
            store_error(
                std::error::Error::source(&error).map_or(error.to_string(), |cause| format!("{error}: {cause}")),
            )
        })?;
    let encrypted = match mode.as_deref() {
        None | Some("prefer" | "allow") => !is_local(&config),
        Some("require" | "verify-ca" | "verify-full") => true,
        Some("disable") => false,
        Some(other) => {
            return Err(store_error(format!("unknown sslmode `{other}`")).with_help("use verify-full or disable"));
        }
    };
    config.ssl_mode(if encrypted { SslMode::Require } else { SslMode::Disable });
    let roots = if encrypted {
        load_root_certificates(project, root_certificate_file.as_deref())?
    } else {
        RootCertStore::empty()
    };
    #[allow(deprecated, reason = "its successor adds post-quantum key exchange, and a far longer build")]
    let versions = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .map_err(|error| store_error(error.to_string()).with_source(error))?;
    Ok((config, MakeRustlsConnect::new(versions.with_root_certificates(roots).with_no_client_auth())))
}

fn is_local(config: &Config) -> bool {
    let is_loopback =
        |name: &str| name.parse().map_or(name.eq_ignore_ascii_case("localhost"), |ip: IpAddr| ip.is_loopback());
    let is_remote = |host: &Host| matches!(host, Host::Tcp(name) if !is_loopback(name));
    !config.get_hosts().iter().any(is_remote) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

/// Loads the root certificates from `file`, or else from the system's trust store.
fn load_root_certificates(project: Project<'_>, file: Option<&str>) -> Result<RootCertStore> {
    let certificates = match file.filter(|file| *file != "system") {
        Some(file) => {
            let read_error =
                |cause: String| store_error(format!("the root certificate `{file}` cannot be read: {cause}"));
            let pem = project.read(file).map_err(|error| read_error(error.message))?;
            let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&pem).collect();
            certificates.map_err(|error| read_error(error.to_string()))?
        }
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    Ok(roots)
}
