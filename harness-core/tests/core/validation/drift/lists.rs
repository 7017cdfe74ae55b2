use harness_core::report::Status;

use super::assert_prefixes;
use super::claims::create_claim_project;
use crate::support::TestProject;

#[test]
fn list_or_table_must_contain_exactly_the_fact_names() {
    for (claim, text, list_line, extra_line) in [
        (
            "section: Formats",
            "- other\n\n## Formats\n\n- `csv`: rows\n  - nested\n- **NAME** — trees\n\nSee:\n\n- x",
            5,
            7,
        ),
        ("section: formats", "# Formats\r\n1. [csv](a.md)\r\n2. NAME (new)\r\n# Next\r\n- x\r\n", 2, 3),
        ("section: Formats", "# Formats\nTitle\n\n| Name | Use |\n|--|--|\n| `csv` | a \\| b |\n| NAME | c |", 4, 7),
        ("column: format", "| x |\n|-|\n| y |\n\nUse | **Format**\n--|--\na | csv\nb | [`NAME`](b.md)", 5, 8),
        ("column: Format", "| Format |\n|-|\n| csv |\n\n|  |\n| NAME |", 1, 6),
        (r"pattern: '^- `(\w+)`'", "- `csv`\n- `NAME`\n", 1, 2),
        (r"pattern: 'formats are ([^.]+)\.'", "\nThe formats are `csv` (old, slow),\nand **NAME**. Next.", 2, 2),
    ] {
        let listing = |name| {
            create_claim_project("csv\njson", &format!("{claim}, equals: it.names"), &text.replace("NAME", name))
        };
        assert_eq!(listing("json").get_drift_result("drift.claim"), (Status::Pass, vec![]), "{text}");
        let extra = format!("README.md:{extra_line}: extra: `xml` is listed");
        let missing = format!("README.md:{list_line}: missing: `it.names` also contains `json`");
        assert_prefixes(&listing("xml").get_drift_result("drift.claim").1, &[&extra, &missing]);
    }
}

#[test]
fn missing_list_or_duplicate_name_fails() {
    let listing =
        |text| create_claim_project("csv", "section: Formats, equals: it.names", text).get_drift_result("drift.claim");
    assert_eq!(listing("# Kinds\n- csv").0, Status::Fail);
    assert_prefixes(&listing("# Formats\n- csv\n- csv").1, &["README.md:3: extra: `csv` is listed twice"]);
    assert_eq!(listing("# Formats\n- csv\n- xml <!-- drift: ignore -->").0, Status::Pass);
}

#[test]
fn each_table_row_must_match_its_item_set() {
    let config = r"facts: {pets: {files: 'pets/*', each: {pattern: '\w+'}}}, claims: [
        {files: README.md, equals: pets.sets, column: Pet, set_column: Tricks},
        {files: README.md, equals: pets.dog.count, pattern: '(\w+) tricks for dogs'}]";
    let readme = "| Pet | Tricks |\n|-|-|\n| `dog` (big) | sit, `bark` |\n| cat | nap |\n\nTwo tricks for dogs.";
    let project =
        TestProject::with_drift_config(config, &[("pets/dog", "sit bark"), ("pets/cat", "nap"), ("README.md", readme)]);
    assert!(project.check_drift(false).iter().all(|result| result.status == Status::Pass));
    project.write_file("pets/dog", "sit fetch roll");
    assert_prefixes(
        &project.get_drift_result("drift.claim.pets.sets").1,
        &[
            "README.md:3: extra: `bark` is listed, but is not in the set of `dog`",
            "README.md:3: missing: the set of `dog` also contains `fetch`, `roll`",
        ],
    );
    assert_prefixes(&project.get_drift_result("drift.claim.pets.dog").1, &["README.md:6: says"]);
}
