//! The `store` section and its database location.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ValidationError;
use crate::error::{Error, Result};

/// The variable that overrides `store.url`.
pub const URL_VARIABLE: &str = "AGENT_DB_PATH";
/// The default SQLite file name.
pub const DEFAULT_DATABASE: &str = "project.db";

/// Whether `path` has a SQLite file extension.
pub fn is_database_name(path: &str) -> bool {
    [".db", ".sqlite", ".sqlite3"].iter().any(|extension| path.to_lowercase().ends_with(extension))
}

/// The database that stores rules and records. Without one, they are kept in files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Store {
    /// A SQLite file, or a `postgresql://` URL with no password. `AGENT_DB_PATH` overrides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl Store {
    pub(super) fn validate(&self) -> Result<(), ValidationError> {
        let checked = self.url.as_deref().map(Location::parse_without_password).transpose();
        checked.map(drop).map_err(|error| ValidationError::at_path(["store".into(), "url".into()], error))
    }
}

/// The location of a database. `Display` omits the password.
///
/// ```
/// use harness_core::config::store::Location;
/// let location = Location::parse("postgresql://ada:dummy-walrus@db.example.com/rules")?;
/// assert_eq!(location.to_string(), "postgresql://ada@db.example.com/rules");
/// # Ok::<(), harness_core::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    /// A SQLite file.
    File(String),
    /// A PostgreSQL server, which others can write to.
    Server {
        /// The URL without its password.
        url: String,
        /// The password, still percent-encoded.
        password: Option<String>,
    },
}

impl Location {
    /// Parses a path or a URL. Errors never include `text`, which may contain a password.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let is_postgres = |scheme: &str| ["postgresql", "postgres"].contains(&scheme.to_ascii_lowercase().as_str());
        // `ada:secret@host/rules` is a URL without its scheme, whereas `C:` is a drive.
        let is_address = |(head, rest): (&str, &str)| {
            is_postgres(head) || (head.len() > 1 && !head.contains(['/', '\\']) && rest.contains('@'))
        };
        let location = match text.split_once("://") {
            Some((scheme, rest)) if is_postgres(scheme) => Some(Self::parse_server(rest)),
            None if !text.is_empty() && !text.split_once(':').is_some_and(is_address) => Some(Self::File(text.into())),
            _ => None,
        };
        let is_printable = |location: &Self| {
            let display_text = location.to_string().to_ascii_lowercase();
            !["password=", "passwd=", "pwd="].iter().any(|key| display_text.contains(key))
        };
        location.filter(is_printable).ok_or_else(|| {
            Error::config("the store is neither a file nor a PostgreSQL URL")
                .with_help("give the path of a SQLite file, or postgresql://USER@HOST/DATABASE and PGPASSWORD")
        })
    }

    /// Like [`parse`](Self::parse), but rejects a password. Use it for text that is stored in a file.
    pub fn parse_without_password(text: &str) -> Result<Self> {
        match Self::parse(text)? {
            Self::Server { password: Some(_), .. } => {
                Err(Error::config("the store's URL contains a password").with_help("take it out, and set PGPASSWORD"))
            }
            location => Ok(location),
        }
    }

    /// Whether users on other machines can modify the database.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Server { .. })
    }

    /// Passwords often contain unescaped `@`, `/` and `?`, so everything up to the last `@` is treated as credentials.
    fn parse_server(rest: &str) -> Self {
        let (mut stripped_url, mut query_password) = (String::new(), None);
        for (index, part) in rest.split('&').enumerate() {
            if let Some(password) = part.strip_prefix("password=").filter(|_| index > 0) {
                query_password = Some(password);
                continue;
            }
            let separator = if index == 0 || stripped_url.ends_with('?') { "" } else { "&" };
            let (before, password) = part.split_once("?password=").unzip();
            stripped_url.extend([separator, before.unwrap_or(part), password.map_or("", |_| "?")]);
            query_password = password.or(query_password);
        }
        let rest = stripped_url.trim_end_matches(['?', '&']);
        let credentials =
            rest.rsplit_once('@').and_then(|(user_info, address)| Some((user_info.split_once(':')?, address)));
        let (url, password) = match credentials {
            Some(((user, password), address)) => (format!("{user}@{address}"), Some(password)),
            None => (rest.into(), None),
        };
        let password = query_password.or(password).map(String::from);
        Self::Server { url: format!("postgresql://{url}"), password }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::File(display_text) | Self::Server { url: display_text, .. }) = self;
        formatter.write_str(display_text)
    }
}
