//! Loads the policy, using the cache if the project config and the user config are unchanged.

use std::sync::{Arc, PoisonError};

use bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::config_files::{ConfigFile, hash_name_and_content};
use super::location::compute_entry_identity;
use crate::config::policy::Policy;
use crate::config::policy_files::USER_CONFIG_DIRECTORY;
use crate::config::user::{USER_CONFIG_FILE, UserConfig};
use crate::config::{self, Config, location};
use crate::error::{Error, ErrorKind, Optional, Result};
use crate::formats::yaml::Parsed;
use crate::host::Host;
use crate::host::project::Project;
use crate::runtime::Harness;
use crate::util::trace::{TraceError, redact_field};
use crate::util::{path, text};

/// Contains a [`CacheEntry`]. It also serves as the last valid policy.
const CACHE_FILE: &str = "policy.bin";
/// A separate cache, so that an untrusted project never falls back to the project's own policy.
const UNTRUSTED_CACHE_FILE: &str = "personal.bin";

/// The active policy.
#[derive(Clone)]
pub(crate) struct LoadedPolicy {
    key: u64,
    pub policy: Arc<Policy>,
    has_project_config: bool,
    /// The error that caused a fallback to the last valid policy or the default policy.
    pub error: Option<Error>,
}

/// A cache file: the state directory's identity and the project config's name on one line each, then the key and the
/// compiled policy.
struct CacheEntry {
    /// `None` if the policy was compiled without a project config.
    config_name: Option<String>,
    key: u64,
    policy_bytes: Bytes,
}

impl CacheEntry {
    /// Returns the first line of a cache file at `file`. A file that was copied from elsewhere has a different one.
    fn format_header(file: &str) -> Option<String> {
        Some(format!("2 {}\n", compute_entry_identity(path::parent(file)?)?))
    }

    fn read(host: &dyn Host, file: &str) -> Option<Self> {
        let bytes = Bytes::from(host.read(file).ok()?);
        let body = bytes.strip_prefix(Self::format_header(file)?.as_bytes())?;
        let (name, rest) = body.split_at_checked(memchr::memchr(b'\n', body)?)?;
        let (key, policy_bytes) = rest.get(1..)?.split_first_chunk()?;
        Some(Self {
            config_name: (!name.is_empty()).then(|| String::from_utf8_lossy(name).into_owned()),
            key: u64::from_le_bytes(*key),
            policy_bytes: bytes.slice_ref(policy_bytes),
        })
    }
}

/// Whether the cache in `root` was compiled from a project config.
pub(crate) fn has_cached_project_config(host: &dyn Host, root: &str) -> bool {
    CacheEntry::read(host, &Project::new(host, root).state_path(CACHE_FILE))
        .is_some_and(|entry| entry.config_name.is_some())
}

impl Harness {
    /// Returns the policy that hooks enforce. It differs from [`load_policy`](Self::load_policy) only if the project
    /// config has been removed.
    pub(crate) fn load_enforced_policy(&self) -> Option<LoadedPolicy> {
        match self.load_policy() {
            Some(loaded) if loaded.has_project_config => Some(loaded),
            loaded => self.load_retained_policy().or(loaded),
        }
    }

    /// Returns the last policy that was compiled from a project config, with an error that reports the config as
    /// missing. The caller must have found no config.
    pub(crate) fn load_retained_policy(&self) -> Option<LoadedPolicy> {
        let directory = self.config_source.get_directory().filter(|_| !self.host.is_untrusted)?;
        let file = Project::new(&self.host, directory).state_path(CACHE_FILE);
        let CacheEntry { config_name, key, policy_bytes } = CacheEntry::read(&self.host, &file)?;
        let error = Error::new(ErrorKind::NotFound, "no such file")
            .in_file(config_name?)
            .with_help("restore it, or have the user run `harness uninstall` to end enforcement");
        let mut policy = Policy::from_bytes(policy_bytes).unwrap_or_default();
        // `harness audit` cannot satisfy this requirement without a config.
        policy.config.stop.require_self_verification = false;
        Some(LoadedPolicy { key, policy: Arc::new(policy), has_project_config: false, error: Some(error) })
    }

    /// Returns the active policy, or `None` if there is no project config, no user config and no store URL.
    ///
    /// Both configs are hashed on every call, because file timestamps are too coarse to detect every edit.
    pub(crate) fn load_policy(&self) -> Option<LoadedPolicy> {
        let home = self.project().home_directory();
        let project_directory = self.config_source.get_directory().filter(|_| !self.host.is_untrusted);
        let user_directory = home.as_ref().map(|home| path::join(home, USER_CONFIG_DIRECTORY));
        let user_directory = user_directory.as_deref().filter(|directory| Some(*directory) != project_directory);
        let configs = [project_directory, user_directory].map(|directory| ConfigFile::find(&self.host, directory?));
        if configs.iter().all(Option::is_none) && self.read_store_url_variable().is_none() {
            return None;
        }
        let files = configs.each_ref().map(|config| config.as_ref().map(|config| config.path.clone()));
        let [project_hash, user_hash] = configs.map(|config| config.map(|config| config.hash).transpose());
        let key =
            project_hash.and_then(|project_hash| Ok(compute_cache_key([project_hash, user_hash?], home.as_deref())));
        let config_name = files.first().and_then(|file| file.as_deref().map(path::file_name));
        let has_project_config = config_name.is_some();
        // The store URL is known only from a compiled policy, so the store's part of the key is added last.
        let key_for = |policy: &Policy| key.as_ref().ok().map(|key| key ^ self.compute_store_hash(&policy.config));
        let is_current = |loaded: &LoadedPolicy| key_for(&loaded.policy) == Some(loaded.key);
        let mut slot = self.loaded_policy.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = slot.as_ref().filter(|loaded| is_current(loaded)) {
            trace_policy("memory", &files, loaded);
            return Some(loaded.clone());
        }
        let loaded = match self.read_cache() {
            Some(cached) if is_current(&cached) => {
                trace_policy("cache", &files, &cached);
                return Some(slot.insert(cached).clone());
            }
            cached => self
                .compile_policy(&files, home.as_deref())
                .inspect(|loaded| _ = self.write_cache(loaded, config_name))
                .unwrap_or_else(|error| {
                    // An error in the user config or in the store must not disable the project's rules.
                    let [project_config, _] = files.clone();
                    let last_good = slot.take().or(cached).map(|loaded| loaded.policy);
                    let policy =
                        last_good.or_else(|| self.compile_without_user_config(project_config)).unwrap_or_default();
                    LoadedPolicy { key: key_for(&policy).unwrap_or(0), policy, has_project_config, error: Some(error) }
                }),
        };
        trace_policy(if loaded.error.is_some() { "fallback" } else { "compiled" }, &files, &loaded);
        Some(slot.insert(loaded).clone())
    }

    /// Compiles the policy with `file` as the project config. The result is not cached.
    pub(crate) fn compile_proposed_policy(&self, file: &str) -> Result<Arc<Policy>> {
        let (project, home) = (self.project(), self.project().home_directory());
        let name = project.relative_path(file);
        let project_config = Config::parse(name, &project.read_text(file)?)?;
        let user_config = home.as_ref().map(|home| path::join(home, &location::get_user_config_file(project)));
        let merged = self.compile_policy(&[Some(file.into()), user_config], home.as_deref())?.policy;
        Ok(Arc::new(Policy { warnings: project_config.warnings, ..Arc::unwrap_or_clone(merged) }))
    }

    fn cache_path(&self) -> String {
        self.project().state_path(if self.host.is_untrusted { UNTRUSTED_CACHE_FILE } else { CACHE_FILE })
    }

    fn read_cache(&self) -> Option<LoadedPolicy> {
        let CacheEntry { config_name, key, policy_bytes } = CacheEntry::read(&self.host, &self.cache_path())?;
        let policy = Arc::new(Policy::from_bytes(policy_bytes)?);
        Some(LoadedPolicy { key, policy, has_project_config: config_name.is_some(), error: None })
    }

    /// Writes no cache for a project without a policy, to avoid creating a state directory wherever a command is run.
    /// The policy of a removed config is not overwritten.
    fn write_cache(&self, loaded: &LoadedPolicy, config_name: Option<&str>) -> Option<()> {
        let is_cacheable = self.host.is_untrusted
            || config_name.is_some()
            || (self.has_policy() && self.load_retained_policy().is_none());
        let file = is_cacheable.then(|| self.cache_path())?;
        // The header identifies the state directory, which the first write creates.
        let create_directory = || self.host.write(&file, b"").ok().and_then(|()| CacheEntry::format_header(&file));
        let header = CacheEntry::format_header(&file).or_else(create_directory)? + config_name.unwrap_or("") + "\n";
        self.host
            .write(&file, &[header.as_bytes(), &loaded.key.to_le_bytes(), &loaded.policy.to_bytes()].concat())
            .trace_error();
        Some(())
    }

    /// Compiles `project_config` with the store's config but without the user config. If that fails, compiles
    /// `project_config` alone.
    fn compile_without_user_config(&self, project_config: Option<String>) -> Option<Arc<Policy>> {
        let project_only =
            || Policy::parse(&self.project().read_text(project_config.as_deref()?).ok()?).ok().map(Arc::new);
        self.compile_policy(&[project_config.clone(), None], None)
            .ok()
            .map(|loaded| loaded.policy)
            .or_else(project_only)
    }

    /// Compiles the configs in order of precedence: project, store, user.
    fn compile_policy(&self, files: &[Option<String>; 2], home: Option<&str>) -> Result<LoadedPolicy> {
        let [project_file, user_file] = files.each_ref().map(Option::as_deref);
        // The parsers refer to both configs by their default names.
        let with_actual_name = |error: Error| {
            let actual_name = match error.file.as_deref() {
                Some(config::FILE_NAME) => project_file.map(path::file_name),
                Some(file) if file.ends_with(USER_CONFIG_FILE) => user_file,
                _ => None,
            };
            Error { file: actual_name.map(String::from).or(error.file), ..error }
        };
        let (key, parsed) = self.parse_configs(files, home).map_err(with_actual_name)?;
        let policy = Policy::new(parsed.value, parsed.warnings.into_iter().map(with_actual_name).collect());
        Ok(LoadedPolicy { key, policy: Arc::new(policy), has_project_config: project_file.is_some(), error: None })
    }

    /// Returns the cache key and the merged config.
    fn parse_configs(&self, files: &[Option<String>; 2], home: Option<&str>) -> Result<(u64, Parsed<Config>)> {
        let read = |file: &str| self.host.read_range(file, 0, crate::formats::yaml::SIZE_LIMIT + 1).optional();
        let [project_config, user_config] = files.each_ref().map(|file| file.as_deref().map_or(Ok(None), read));
        let (project_config, user_config) = (project_config?, user_config?);
        let text = text::decode_bytes(project_config.as_deref().unwrap_or_default());
        let parsed_user_config =
            home.zip(user_config.as_ref()).map(|(home, bytes)| UserConfig::parse(home, &text::decode_bytes(bytes)));
        let mut parsed = match parsed_user_config.clone() {
            Some(user_config) if self.host.is_untrusted => user_config?.into_standalone(),
            Some(user_config) => user_config?.merge_under(&text),
            None => Config::parse(config::FILE_NAME, &text),
        }?;
        // The key is computed from the bytes that were compiled, in case a file changed after it was hashed.
        let [project_file, user_file] = files;
        let hashes = [(project_file, &project_config), (user_file, &user_config)]
            .map(|(file, bytes)| Some(hash_name_and_content(file.as_deref()?, xxh3_64(bytes.as_deref()?))));
        let key = compute_cache_key(hashes, home);
        let key = key ^ self.compute_store_hash(&parsed.value);
        if let Some((layer, store)) =
            self.find_store_in_config(&parsed.value)?.and_then(|store| Some((store.load_config_layer()?, store)))
        {
            let with_location = |error: Error| error.in_file(store.location.to_string());
            let merged =
                layer.merge_configs(self.project(), &text, parsed_user_config.transpose()?).map_err(with_location)?;
            parsed.value = merged.value;
            parsed.warnings.extend(merged.warnings.into_iter().map(with_location));
        }
        Ok((key, parsed))
    }
}

/// The key also depends on the source code that compiles configs, and on `home` if there is a user config.
fn compute_cache_key([project_config, user_config]: [Option<u64>; 2], home: Option<&str>) -> u64 {
    let key = xxh3_64_with_seed(env!("POLICY_SOURCES").as_bytes(), project_config.unwrap_or(0));
    user_config.zip(home).map_or(key, |(user_config, home)| xxh3_64_with_seed(home.as_bytes(), key ^ user_config))
}

fn trace_policy(source: &str, [project_config, user_config]: &[Option<String>; 2], loaded: &LoadedPolicy) {
    tracing::debug!(
        source,
        project_config = project_config.as_ref().map(redact_field),
        user_config = user_config.as_ref().map(redact_field),
        error = loaded.error.as_ref().map(redact_field),
        "policy loaded"
    );
}
