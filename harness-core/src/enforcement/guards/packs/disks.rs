//! The rules of the `filesystem` pack on disks and on the files that the operating system runs on.

use super::{MatchCallback, PackRule};
use crate::config::guards::GuardAction::{Ask, Deny};
use crate::effects::{AccessKind, Invocation, is_word_in};
use crate::enforcement::guards::{GuardContext, MatchSubject};

static RAW_DEVICE: PackRule = PackRule {
    name: "filesystem.raw-device",
    action: Deny,
    risk: "overwrites a disk, and all the data on it",
    alternative: "Work on an image file, and leave real disks to a person.",
    commands: &[],
};

static SYSTEM_FILE: PackRule = PackRule {
    name: "filesystem.system-file",
    action: Ask,
    risk: "can lock every user out of the machine, or stop it",
    alternative: "Use the tool that validates the change, such as `useradd` or `visudo`.",
    commands: &[],
};

const DISK_DEVICE_PREFIXES: [&str; 10] = ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "md"];

#[rustfmt::skip]
const SYSTEM_FILES: &[&str] = &[
    "/etc/passwd", "/etc/shadow", "/etc/group", "/etc/gshadow", "/etc/sudoers", "/etc/fstab", "/proc/sysrq-trigger",
    "/dev/mem", "/dev/kmem",
];

pub(super) fn evaluate_rules<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    for target in context.targets.iter().filter(|target| target.access.is_mutation()) {
        for name in target.aliases.iter().chain(&target.glob_matches) {
            if target.access.kind == AccessKind::Write && is_disk(name) {
                on_match(&RAW_DEVICE, MatchSubject::Path(target, name));
            } else if is_word_in(name, SYSTEM_FILES) {
                on_match(&SYSTEM_FILE, MatchSubject::Path(target, name));
            }
        }
    }
    for (index, invocation) in context.effects.commands.iter().enumerate() {
        if overwrites_disk(invocation) {
            on_match(&RAW_DEVICE, MatchSubject::Command(index));
        }
    }
}

fn is_disk(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|device| DISK_DEVICE_PREFIXES.iter().any(|disk| device.starts_with(disk)))
}

fn overwrites_disk(invocation: &Invocation) -> bool {
    let arguments = || invocation.args().iter().map(|word| word.text.as_str());
    if invocation.program == "diskutil" {
        let verb = invocation.parse_options().operand_at(0).to_ascii_lowercase();
        return verb.contains("erase") || is_word_in(&verb, &["zerodisk", "randomdisk", "partitiondisk", "reformat"]);
    }
    if !arguments().any(is_disk) || arguments().any(|argument| argument == "--help") {
        return false;
    }
    let options = invocation.parse_options();
    let has_argument = |words: &[&str]| arguments().any(|argument| is_word_in(argument, words));
    match invocation.program.split_once('.').unwrap_or((&invocation.program, "")) {
        // For other file systems, `-n` sets a label or a size.
        ("mkfs", file_system) => match options.flag_value(&["-t", "--type"]).unwrap_or(file_system) {
            "" | "ext2" | "ext3" | "ext4" | "ntfs" => !options.has_flag(&["-n", "--no-action"]),
            "xfs" => !options.has_flag(&["-N"]),
            _ => true,
        },
        ("mke2fs" | "mkntfs", _) => !options.has_flag(&["-n", "--no-action"]),
        ("mkswap" | "mkdosfs" | "blkdiscard", _) => true,
        ("pvcreate", _) => !options.has_flag(&["-t", "--test"]),
        ("badblocks", _) => options.has_flag(&["-w"]),
        ("nvme", _) => has_argument(&["format", "sanitize", "delete-ns", "write", "write-zeroes"]),
        ("hdparm", _) => has_argument(&["--security-erase", "--security-erase-enhanced"]),
        ("cryptsetup", _) => has_argument(&["luksFormat", "luksErase", "erase"]),
        ("mdadm", _) => options.has_flag(&["-C", "--create", "--zero-superblock"]),
        ("wipefs", _) => options.has_flag(&["-a", "-o", "--all", "--offset"]) && !options.has_flag(&["-n", "--no-act"]),
        ("sgdisk", _) => {
            !options.has_flag(&["-P", "--pretend"]) && !options.has_only_flags(&["-p", "--print", "-v", "--verify"])
        }
        ("sfdisk", _) => !options.has_flag(&["-l", "--list", "-d", "--dump", "-J", "--json", "-n", "--no-act"]),
        ("fdisk" | "gdisk" | "parted", _) => !has_argument(&["-l", "--list", "print"]),
        _ => false,
    }
}
