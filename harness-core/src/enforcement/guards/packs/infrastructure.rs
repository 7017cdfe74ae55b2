//! The `infrastructure` pack: changes outside the file system that no checkpoint can undo. Every rule asks.

use super::processes::{CRONTAB, KILL_PROCESSES, SHUTDOWN};
use super::{MatchCallback, PackRule, ProgramFilter, evaluate_commands, processes};
use crate::config::guards::GuardAction::Ask;
use crate::effects::{CommandOptions, Invocation, is_word_in};
use crate::enforcement::guards::{GuardContext, MatchSubject};
use crate::util::identifier;

static DESTROY: PackRule = PackRule {
    name: "infrastructure.destroy",
    action: Ask,
    risk: "destroys deployed infrastructure, with the data in it",
    alternative: "Show what it would remove first, as with `terraform plan -destroy`.",
    commands: &[
        "terraform destroy",
        "terraform apply -destroy|--destroy",
        "terraform state rm|push",
        "terraform workspace delete -force|--force",
        "tofu destroy",
        "tofu apply -destroy|--destroy",
        "tofu state rm|push",
        "tofu workspace delete -force|--force",
        "terragrunt ... destroy|destroy-all !plan",
        "terragrunt ... apply -destroy|--destroy",
        "pulumi destroy|down",
        "pulumi stack rm",
        "pulumi state delete",
        "cdk destroy",
        "cdktf destroy",
        "sam delete",
        "serverless remove",
        "sls remove",
        "sst remove",
        "amplify delete",
        "azd down",
        "helmfile destroy|delete",
        "kops delete --yes|-y",
        "kubeadm reset",
        "talosctl reset",
        "vagrant destroy",
    ],
};

static AUTO_APPLY: PackRule = PackRule {
    name: "infrastructure.auto-apply",
    action: Ask,
    risk: "changes deployed infrastructure with no review, which can replace or delete resources",
    alternative: "Run the plan or preview, and show it to the user.",
    commands: &[
        "terraform apply -auto-approve|--auto-approve",
        "tofu apply -auto-approve|--auto-approve",
        "terragrunt ... apply -auto-approve|--auto-approve|--non-interactive|--terragrunt-non-interactive",
        "pulumi up|update -y|--yes|-f|--skip-preview",
        "cdk deploy --require-approval=never",
        "cdktf deploy|apply --auto-approve",
        "sam deploy --no-confirm-changeset",
    ],
};

static DELETE_RESOURCE: PackRule = PackRule {
    name: "infrastructure.delete-resource",
    action: Ask,
    risk: "deletes resources of a cloud account or a cluster, with the data in them",
    alternative: "List what it would delete, or use the tool's dry run, and show that to the user.",
    commands: &[
        "aws * delete-*|terminate-*|purge-*|batch-delete-*|schedule-key-deletion|close-account \
         !delete-message|delete-message-batch|delete-tags|delete-change-set|delete-object|delete-item",
        "aws s3 rb",
        "aws s3 rm --recursive",
        "aws s3 sync --delete",
        "gcloud ... delete|destroy !config",
        "gcloud storage rm -r|-R|--recursive",
        "gcloud storage rsync --delete-unmatched-destination-objects",
        "gsutil rb",
        "gsutil rm -r|-R",
        "gsutil rsync -d !-n",
        "bq rm",
        "az ... delete|delete-batch|purge",
        "azcopy rm|remove --recursive",
        "s3cmd rb",
        "s3cmd del|rm -r|--recursive",
        "mc rb",
        "mc rm -r|--recursive",
        "rclone purge|delete !-n",
        "doctl ... delete|rm !auth",
        "hcloud ... delete !context",
        "linode-cli ... delete",
        "scw ... delete|terminate",
        "oci ... delete|terminate|bulk-delete",
        "openstack ... delete",
        "eksctl delete",
        "kubectl delete",
        "oc delete",
        "docker service|stack rm|remove|down",
        "helm uninstall|delete|del|un",
        "argocd app|appset|proj delete",
        "flux delete|uninstall",
        "nomad ... stop -purge|--purge",
        "vault kv destroy",
        "vault kv metadata delete",
        "vault secrets disable",
        "fly destroy",
        "fly apps|volumes|volume|vol|machine|machines destroy|delete|remove|rm",
        "flyctl destroy",
        "flyctl apps|volumes|volume|vol|machine|machines destroy|delete|remove|rm",
        "heroku destroy|apps:destroy|apps:delete|addons:destroy",
        "vercel remove|rm",
        "vercel project|domains remove|rm",
        "netlify sites:delete",
        "railway delete",
        "railway volume|environment delete",
        "firebase projects:delete|firestore:delete|database:remove|functions:delete|hosting:sites:delete",
        "supabase projects|branches delete",
        "wrangler delete",
        "wrangler d1|queues|vectorize delete",
        "wrangler r2|kv|pages bucket|namespace|project delete",
    ],
};

static DELETE_VOLUME: PackRule = PackRule {
    name: "infrastructure.delete-volume",
    action: Ask,
    risk: "deletes a volume or a virtual machine, with the data in it",
    alternative: "Stop or remove only the containers, as with `docker compose down`, or take a backup first.",
    commands: &[
        "docker compose down -v|--volumes",
        "docker volume rm|remove|prune",
        "docker system prune --volumes",
        "docker secret rm|remove",
        "docker-compose down -v|--volumes",
        "podman compose down -v|--volumes",
        "podman volume rm|remove|prune",
        "podman system prune --volumes",
        "podman system|machine reset",
        "podman machine|secret rm",
        "podman-compose down -v|--volumes",
        "nerdctl compose down -v|--volumes",
        "nerdctl volume rm|remove|prune",
        "zpool destroy|labelclear",
        "zfs destroy|rollback !-n",
        "btrfs subvolume delete",
        "lvremove !-t|--test",
        "vgremove !-t|--test",
        "pvremove !-t|--test",
        "virsh vol-delete|vol-wipe|pool-delete",
        "virsh undefine --remove-all-storage|--storage",
        "colima delete",
        "limactl delete",
        "wsl --unregister",
    ],
};

static DELETE_HOSTED: PackRule = PackRule {
    name: "infrastructure.delete-hosted",
    action: Ask,
    risk: "deletes a hosted repository, release or record, of which git has no copy",
    alternative: "Archive, close or deprecate it instead.",
    commands: &[
        "gh repo|release|gist|issue|project|codespace|secret delete",
        "gh release delete-asset",
        "glab repo|project|release|issue delete",
        "npm unpublish",
        "pnpm unpublish",
    ],
};

static RULES: [&PackRule; 8] =
    [&DESTROY, &AUTO_APPLY, &DELETE_RESOURCE, &DELETE_VOLUME, &DELETE_HOSTED, &KILL_PROCESSES, &CRONTAB, &SHUTDOWN];
static PROGRAMS: ProgramFilter = ProgramFilter::new(&RULES);

const DRY_RUN_FLAGS: &[&str] =
    &["--dry-run", "-dry-run", "--dryrun", "--preview-only", "--generate-cli-skeleton", "--what-if", "-help"];

/// Kubernetes objects that hold no data, and that a controller or the next run creates again.
const TRANSIENT_KINDS: &[&str] = &["pod", "pods", "po", "job", "jobs", "replicaset", "replicasets", "rs"];

/// The resources that an MCP tool such as `delete_bucket` is asked about.
#[rustfmt::skip]
const RESOURCE_NOUNS: &[&str] = &[
    "repository", "repo", "release", "bucket", "namespace", "volume", "cluster", "stack", "instance", "project",
];

pub(super) fn evaluate_rules<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let commands = &context.effects.commands;
    if commands.is_empty() && identifier::deletes_any(context.tool, RESOURCE_NOUNS) {
        on_match(&DELETE_RESOURCE, MatchSubject::Call);
    }
    if !commands.iter().any(|invocation| PROGRAMS.may_contain(&invocation.program)) {
        return;
    }
    evaluate_commands(context, &RULES, on_match, |rule, invocation, options, pattern_matches| {
        let is_match = match (rule.name, invocation.program.as_str()) {
            ("infrastructure.auto-apply", "terraform" | "tofu") => {
                // A saved plan is applied with no prompt, and piped text answers the prompt.
                let skips_prompt = options.operands.len() > 1 || invocation.stdin.is_some();
                (pattern_matches && options.flag_value(&["-auto-approve", "--auto-approve"]) != Some("false"))
                    || (options.operand_at(0) == "apply" && skips_prompt)
            }
            (_, "kubectl" | "oc") => pattern_matches && !deletes_only_transient_objects(options),
            // Elsewhere `-f` takes a value, so in `prune -f --volumes` the next flag is parsed as one.
            ("infrastructure.delete-volume", "docker" | "podman") => {
                pattern_matches || options.flag_value(&["-f"]) == Some("--volumes")
            }
            (_, "gh" | "glab") => pattern_matches || deletes_through_api(options),
            ("infrastructure.kill-processes", _) => processes::kills_by_name(commands, invocation, options),
            ("infrastructure.crontab", _) => processes::clears_crontab(commands, options),
            _ => pattern_matches,
        };
        is_match && !is_dry_run(invocation, options)
    });
}

fn is_dry_run(invocation: &Invocation, options: &CommandOptions) -> bool {
    let is_help = match invocation.program.as_str() {
        "shutdown" => false,
        "aws" => options.operand_at(2) == "help",
        _ => options.has_flag(&["-h"]) || options.operand_at(0) == "help",
    };
    let is_dry_run_flag = |word: &str| {
        let (flag, value) = word.split_once('=').unwrap_or((word, ""));
        is_word_in(flag, DRY_RUN_FLAGS) && !is_word_in(value, &["none", "false"])
    };
    is_help || invocation.args().iter().any(|word| is_dry_run_flag(&word.text))
}

/// Whether `kubectl delete` names only pods or jobs, as `pod NAME` or `pod/NAME`, and not all of them.
fn deletes_only_transient_objects(options: &CommandOptions) -> bool {
    let operands = options.operands.iter().map(|operand| operand.text.as_str());
    let mut objects = operands.skip_while(|operand| *operand != "delete").skip(1);
    let is_transient = |object: &str| {
        let kinds = object.split_once('/').map_or(object, |(kind, _)| kind).to_ascii_lowercase();
        kinds.split(',').all(|kind| is_word_in(kind.trim_end_matches(".batch"), TRANSIENT_KINDS))
    };
    !options.has_flag(&["--all", "-A", "--all-namespaces"])
        && objects.next().is_some_and(is_transient)
        && objects.filter(|object| object.contains('/')).all(is_transient)
}

/// Whether `gh api` or `glab api` deletes a repository or a release.
fn deletes_through_api(options: &CommandOptions) -> bool {
    let is_deletion = options.operand_at(0) == "api"
        && options.flag_value(&["-X", "--method"]).is_some_and(|method| method.eq_ignore_ascii_case("delete"));
    is_deletion
        && options.operands.iter().any(|endpoint| {
            let segments: Vec<_> = endpoint.text.trim_matches('/').split('/').collect();
            matches!(segments.as_slice(), ["repos", _, _] | ["projects", _] | [.., "releases", _])
        })
}
