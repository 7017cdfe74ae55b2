//! The syntax tree of a command line. It keeps only what determines the effects.

/// A parsed command line or script.
#[derive(Debug)]
pub struct Script<'a> {
    /// Its commands, in order.
    pub body: Vec<Node<'a>>,
    /// The body of each heredoc. Bodies are stored separately because they follow their command in the source.
    pub heredocs: Vec<Word<'a>>,
}

/// A simple or compound command.
#[derive(Debug)]
pub enum Node<'a> {
    /// Assignments, a program and its arguments.
    Simple(Vec<Word<'a>>, Vec<Redirect<'a>>),
    /// Commands joined by `|`.
    Pipeline(Vec<Node<'a>>),
    /// Commands joined by `&&` and `||`.
    Chain(Vec<Node<'a>>),
    /// A function's name, and the text of its body.
    Function(&'a str, &'a str),
    /// Commands that share their redirections.
    Block(Block<'a>, Vec<Node<'a>>, Vec<Redirect<'a>>),
}

/// How the commands of a block are run.
#[derive(Debug)]
pub enum Block<'a> {
    /// In a subshell: `( )`.
    Subshell,
    /// In a subshell that the line does not wait for: `&`.
    Background,
    /// In the current shell, possibly conditionally or repeatedly: `{ }`, `if` or `while`.
    ControlFlow,
    /// Once for each value of a variable.
    For(&'a str, Vec<Word<'a>>),
    /// After these words are expanded: `case`, `[[ ]]` and `(( ))`.
    Test(Vec<Word<'a>>),
}

/// A redirection of a command's input or output.
#[derive(Debug)]
pub enum Redirect<'a> {
    /// `< file`.
    Input(Word<'a>),
    /// `> file`, `>> file` and similar operators.
    Output {
        /// The target file.
        file: Word<'a>,
        /// Whether stdout is the redirected stream.
        is_stdout: bool,
        /// Whether the output is appended to the existing content.
        appends: bool,
    },
    /// `<<END`, as an index into [`Script::heredocs`].
    Heredoc(usize),
    /// `<<< text`.
    HereString(Word<'a>),
    /// `2>&1`.
    Descriptor(Word<'a>),
}

/// One word, before it is expanded.
pub type Word<'a> = Vec<WordPart<'a>>;

/// A component of a word.
#[derive(Debug)]
pub enum WordPart<'a> {
    /// Unquoted text, in which `*`, `~` and `{a,b}` are expanded.
    Unquoted(&'a str),
    /// Text that is not expanded.
    Literal(&'a str),
    /// The content of `$'...'`.
    Escaped(&'a str),
    /// The content of double quotes.
    Quoted(Word<'a>),
    /// `$name`, or `${name...}` with what follows the name.
    Variable(&'a str, Word<'a>),
    /// `$(...)`.
    Substitution(Vec<Node<'a>>),
    /// The content of backquotes, which a shell parses only at expansion time.
    Backquoted(&'a str),
    /// `<(...)` or `>(...)`.
    ProcessSubstitution(Vec<Node<'a>>),
    /// `$((...))`.
    Arithmetic(Word<'a>),
    /// The `(...)` of `name=(...)`.
    Array(Vec<Word<'a>>),
}
