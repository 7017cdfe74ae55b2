use harness_core::internal::effects::shell::{DEPTH_LIMIT, SyntaxError, parse};

#[test]
fn bash_constructs_are_parsed() {
    for line in [
        "",
        "a=1 b=(x 'y z' # c\n) declare -a c+=(1)",
        "! time a |& b && { c; } || (d) &\n",
        "if a; then b; elif c\nthen d; else e; fi > f 2>&1",
        "while read -r x; do :; done < <(ls); until a; do b; done",
        "for ((i = 0; i < 3; i++)); do a; done; for x; do b; done; select y in a; do c; done",
        "case $(a) in (a|b) c ;;& *.@(x|y)) ;& *) d\nesac",
        "x=$(case a in a) echo ')';; esac)",
        "[[ $a =~ ^(x|y)+$ && ( -f b || c < d ) ]]",
        "((a++)); echo $((1 + (2 << $(b)))) $((a) | b)",
        "f() { a; }; function g { b; }; function h() ( c )",
        "echo \"${a:-\"b }\"}\" ${#a[@]} ${a//\\}/} $'it\\'s' $\"x\" $ a#b {} }",
        "cat <<A <<-'B' | c; d\n$(e)\nA\n\t'\n\tB\n",
        "a \"$(cat <<E\n)'\nE)\"",
        "cat <<E\r\ntext\r\nE\r\nls\r\n",
        "exec 3<>a 4>&- >| b; echo é\\é",
    ] {
        assert_eq!(parse(line).err(), None, "{line}");
    }
}

#[test]
fn syntax_error_describes_its_cause() {
    for (line, expected_error) in [
        ("echo $(ls", "a closing `)` is missing"),
        ("if a; then b", "`fi` is missing"),
        ("for a in b; echo", "`do` is missing"),
        ("ls &&", "a command is missing"),
        ("ls >", "the target of a redirection is missing"),
        ("ls; ; ls", "`;` is unexpected"),
        ("echo (a)", "`(a)` is unexpected"),
        ("done", "`done` is unexpected"),
    ] {
        assert_eq!(parse(line).unwrap_err().to_string(), expected_error);
    }
}

#[test]
fn nesting_depth_is_limited_for_every_construct() {
    for (open, close) in
        [("( ", " )"), ("{ ", "; }"), ("a $(", ")"), ("${a:-", "}"), ("f() ", ""), ("a=(", ")"), ("$((", "))")]
    {
        let nested = |depth: usize| format!("{}a{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(parse(&nested(DEPTH_LIMIT / 2)).err(), None, "{open}");
        assert_eq!(parse(&nested(5_000)).err(), Some(SyntaxError::TooDeep), "{open}");
    }
}
