//! Everything that differs between operating systems.

pub(crate) use native::*;

/// Whether the platform's default file system is case-insensitive.
pub(crate) const IS_CASE_INSENSITIVE: bool = cfg!(any(windows, target_os = "macos"));

#[cfg(unix)]
mod native {
    use std::borrow::Cow;
    use std::ffi::OsString;
    use std::fs::{self, Metadata};
    use std::io;
    use std::os::unix::ffi::OsStringExt;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::path::Path;
    use std::process::{Command, ExitStatus};

    use jiff::Timestamp;
    use process_wrap::std::{CommandWrap, ProcessGroup};

    pub(crate) const SHELL: &str = "/bin/sh";

    pub(crate) fn to_native_path(path: &str) -> Cow<'_, Path> {
        match crate::util::path::to_bytes(path) {
            Cow::Borrowed(_) => Path::new(path).into(),
            Cow::Owned(bytes) => Cow::Owned(OsString::from_vec(bytes).into()),
        }
    }

    pub(crate) fn create_symlink(target: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, link)
    }

    pub(crate) fn get_inode(metadata: &Metadata) -> u64 {
        metadata.ino()
    }

    pub(crate) fn get_mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    /// Temporary files default to mode 0o600, but a file created for the user should follow their umask.
    pub(crate) fn use_default_permissions(builder: &mut tempfile::Builder<'_, '_>) {
        builder.permissions(fs::Permissions::from_mode(0o666));
    }

    pub(crate) fn get_change_time(metadata: &Metadata) -> Option<Timestamp> {
        Timestamp::new(metadata.ctime(), i32::try_from(metadata.ctime_nsec()).ok()?).ok()
    }

    /// Starts the command in its own process group, so that it can be killed together with its children.
    pub(crate) fn create_process_group(command: &mut CommandWrap) {
        command.wrap(ProcessGroup::leader());
    }

    /// Keeps the command alive when the agent kills the hook's process group.
    pub(crate) fn detach_process(command: &mut Command) {
        command.process_group(0);
    }

    pub(crate) fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
    }
}

#[cfg(windows)]
mod native {
    use std::fs::Metadata;
    use std::io;
    use std::os::windows::process::CommandExt;
    use std::path::Path;
    use std::process::{Command, ExitStatus};

    use jiff::Timestamp;
    use process_wrap::std::{CommandWrap, JobObject};

    /// Configs contain POSIX shell commands, and Git for Windows provides this shell.
    pub(crate) const SHELL: &str = "sh";

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    pub(crate) fn to_native_path(path: &str) -> std::borrow::Cow<'_, Path> {
        Path::new(path).into()
    }

    pub(crate) fn create_symlink(target: &Path, link: &Path) -> io::Result<()> {
        std::os::windows::fs::symlink_file(target, link)
    }

    pub(crate) fn get_inode(_: &Metadata) -> u64 {
        0
    }

    pub(crate) fn get_mode(_: &Metadata) -> u32 {
        0o755
    }

    pub(crate) fn set_mode(_: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn use_default_permissions(_: &mut tempfile::Builder<'_, '_>) {}

    pub(crate) fn get_change_time(_: &Metadata) -> Option<Timestamp> {
        None
    }

    pub(crate) fn create_process_group(command: &mut CommandWrap) {
        command.wrap(JobObject);
    }

    pub(crate) fn detach_process(command: &mut Command) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    pub(crate) fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or(1)
    }
}
