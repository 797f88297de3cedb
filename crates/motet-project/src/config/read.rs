//! Reading `motet.toml`.

use std::path::Path;
use std::time::Duration;

use motet_base::{Diagnostic, Result, Source, Span, World, normalize};
use toml::Spanned;
use toml::de::DeValue;

use super::*;

impl Config {
    pub fn read(world: &World, path: &Path) -> Result<Config> {
        let source = world.read(path)?;
        let document = DeValue::Table(
            toml::de::DeTable::parse(&source.text)
                .map_err(|error| {
                    Diagnostic::error(
                        source.span(error.span().unwrap_or_default()),
                        error.message().trim().replace('\n', ": "),
                    )
                })?
                .into_inner(),
        );
        let document = Spanned::new(0..0, document);
        let top = Node { source: &source, value: &document }.fields(&[
            "tests",
            "metamodels",
            "programs",
            "chains",
            "tools",
            "stand-ins",
            "classpath",
            "java-timeout",
        ])?;
        let config = Config {
            tests: top.get("tests").map(Node::words).transpose()?,
            metamodels: top.each("metamodels", metamodel)?,
            programs: top.each("programs", program)?,
            chains: top.each("chains", |name, steps| Ok(ChainSpec { name, steps: steps.filled_list(step)? }))?,
            tools: top.each("tools", tool)?,
            stand_ins: top.each("stand-ins", named_file)?,
            classpath: top.get("classpath").map(|entries| entries.list(Node::file)).transpose()?,
            java_timeout: top.get("java-timeout").map(Node::seconds).transpose()?,
        };
        config.check_names()?;
        Ok(config)
    }

    fn check_names(&self) -> Result<()> {
        for (index, tool) in self.tools.iter().enumerate() {
            let earlier = || self.tools[..index].iter().map(|earlier| &earlier.name.text);
            if let Some(Word { text, span }) = tool.after.as_ref().filter(|it| earlier().all(|name| *name != it.text)) {
                let unknown = Diagnostic::error(*span, format!("there is no tool `{text}` above this one"));
                return Err(unknown.suggesting(text, earlier()));
            }
        }
        for chain in &self.chains {
            if self.program(&chain.name.text).is_some() {
                return Err(Diagnostic::error(
                    chain.name.span,
                    format!("`{}` names both a program and a chain", chain.name.text),
                ));
            }
            if let Some(Word { text, span }) =
                chain.steps.iter().map(|step| &step.program).find(|name| self.program(&name.text).is_none())
            {
                let unknown = Diagnostic::error(*span, format!("there is no program `{text}` under `[programs]`"));
                return Err(unknown.suggesting(text, self.programs.iter().map(|program| &program.name.text)));
            }
        }
        Ok(())
    }
}

fn named_file(name: Word, node: Node) -> Result<(Word, File)> {
    Ok((name, node.file()?))
}

fn metamodel(name: Word, node: Node) -> Result<MetamodelSpec> {
    if !node.is_table() {
        return Ok(MetamodelSpec::new(name, node.filled_list(Node::file)?));
    }
    let fields = node.fields(&["files", "constraints", "profiles"])?;
    Ok(MetamodelSpec {
        name,
        files: fields.required("files")?.filled_list(Node::file)?,
        constraints: fields.list("constraints", Node::file)?,
        profiles: fields.list("profiles", Node::file)?,
    })
}

fn program(name: Word, node: Node) -> Result<ProgramSpec> {
    if !node.is_table() {
        return Ok(ProgramSpec::new(name, Code::File(node.file()?)));
    }
    let fields = node.fields(&[
        "file",
        "command",
        "libraries",
        "superimpose",
        "allow",
        "sources",
        "targets",
        "fixed",
        "timeout",
        "main",
        "dialect",
        "properties",
    ])?;
    let code = match (fields.get("file"), fields.get("command")) {
        (Some(file), None) => Code::File(file.file()?),
        (None, Some(command)) => Code::Command(command.filled_list(Node::word)?),
        _ => {
            return Err(Diagnostic::error(
                name.span,
                format!("program `{}` needs either `file` or `command`", name.text),
            ));
        }
    };
    if let (Code::File(_), Some(timeout)) = (&code, fields.get("timeout")) {
        return Err(Diagnostic::error(timeout.span(), "only a `command` has a `timeout`")
            .with_help("`--max-steps` limits other programs"));
    }
    let is_generator = code.has_extension("mtl");
    if let Some(key) =
        ["main", "dialect", "properties"].into_iter().find(|key| !is_generator && fields.get(key).is_some())
    {
        return Err(Diagnostic::error(name.span, format!("only an Acceleo module has `{key}`")));
    }
    let generator = GeneratorSpec {
        main: fields.get("main").map(Node::word).transpose()?,
        dialect: fields.get("dialect").map(dialect).transpose()?,
        properties: fields.list("properties", Node::file)?,
    };
    let model = |name, metamodel: Node| Ok(ModelSpec { name, metamodel: Some(metamodel.word()?), sample: None });
    Ok(ProgramSpec {
        name,
        code,
        libraries: fields.each("libraries", named_file)?,
        superimposed: fields.list("superimpose", Node::file)?,
        allow: fields.list("allow", Node::word)?,
        sources: fields.each("sources", model)?,
        targets: fields.each("targets", model)?,
        fixed: fields.each("fixed", named_file)?,
        timeout: fields.get("timeout").map(Node::seconds).transpose()?,
        generator,
    })
}

fn tool(name: Word, node: Node) -> Result<ToolSpec> {
    let (command, timeout, after) = if node.is_table() {
        let fields = node.fields(&["command", "timeout", "after"])?;
        (fields.required("command")?, fields.get("timeout"), fields.get("after"))
    } else {
        (node, None, None)
    };
    let mut arguments = command.filled_list(Node::word)?;
    let (timeout, after) = (timeout.map(Node::seconds).transpose()?, after.map(Node::word).transpose()?);
    Ok(ToolSpec { name, program: arguments.remove(0), arguments, timeout, after })
}

/// A number, or the same as a string.
fn dialect(node: Node) -> Result<Dialect> {
    let written = node.source.slice(node.span()).trim_matches(['"', '\'']);
    written.parse().map_err(|message| Diagnostic::error(node.span(), message))
}

fn step(node: Node) -> Result<StepSpec> {
    if !node.is_table() {
        return node.word().map(StepSpec::new);
    }
    let fields = node.fields(&["program", "name", "in", "out"])?;
    let program = fields.required("program")?;
    let link = |model, link: Node| Ok((model, link.word()?));
    let name = fields.get("name").unwrap_or(program).word()?;
    Ok(StepSpec {
        program: program.word()?,
        name,
        inputs: fields.each("in", link)?,
        outputs: fields.each("out", link)?,
    })
}

#[derive(Clone, Copy)]
struct Node<'a> {
    source: &'a Source,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table whose keys are all known.
struct Fields<'a> {
    span: Span,
    entries: Vec<(Word, Node<'a>)>,
}

impl<'a> Node<'a> {
    fn span(self) -> Span {
        self.source.span(self.value.span())
    }

    fn expected(self, what: &str) -> Diagnostic {
        Diagnostic::error(self.span(), format!("expected {what} here, not this {}", self.value.get_ref().type_str()))
    }

    fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    fn word(self) -> Result<Word> {
        let text = self.value.get_ref().as_str().ok_or_else(|| self.expected("a string"))?;
        Ok(Word { text: text.into(), span: self.span() })
    }

    fn seconds(self) -> Result<Duration> {
        let number = self.source.slice(self.span()).replace('_', "").parse().ok();
        let time = number.and_then(|number| Duration::try_from_secs_f64(number).ok()).filter(|time| !time.is_zero());
        time.ok_or_else(|| Diagnostic::error(self.span(), "expected a number of seconds above 0 here"))
    }

    fn words(self) -> Result<Vec<Word>> {
        self.list(Node::word)
    }

    fn file(self) -> Result<File> {
        let Word { text, span } = self.word()?;
        let folder = self.source.path.parent().filter(|_| text != ECORE).unwrap_or(Path::new(""));
        Ok(File { path: normalize(&folder.join(text.replace('\\', "/"))), span })
    }

    /// The items of an array. Anything else is a list of one.
    fn list<T>(self, item: impl Fn(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        match self.value.get_ref().as_array() {
            Some(array) => array.iter().map(|value| item(Node { value, ..self })).collect(),
            None => Ok(vec![item(self)?]),
        }
    }

    fn filled_list<T>(self, item: impl Fn(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        let list = self.list(item)?;
        if list.is_empty() { Err(Diagnostic::error(self.span(), "this list may not be empty")) } else { Ok(list) }
    }

    /// A table's entries in the order written.
    fn entries(self) -> Result<Vec<(Word, Node<'a>)>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        let word = |key: &Spanned<toml::de::DeString>| Word {
            text: key.get_ref().to_string(),
            span: self.source.span(key.span()),
        };
        let mut entries: Vec<_> = table.iter().map(|(key, value)| (word(key), Node { value, ..self })).collect();
        entries.sort_by_key(|(key, _)| key.span.start);
        Ok(entries)
    }

    fn fields(self, known: &[&str]) -> Result<Fields<'a>> {
        let entries = self.entries()?;
        match entries.iter().find(|(key, _)| !known.contains(&key.text.as_str())) {
            Some((key, _)) => Err(Diagnostic::error(key.span, format!("unknown key `{}`", key.text))
                .with_note(format!("the keys here are `{}`", known.join("`, `")))
                .suggesting(&key.text, known)),
            None => Ok(Fields { span: self.span(), entries }),
        }
    }
}

impl<'a> Fields<'a> {
    fn get(&self, key: &str) -> Option<Node<'a>> {
        self.entries.iter().find(|(name, _)| name.text == key).map(|(_, node)| *node)
    }

    fn required(&self, key: &str) -> Result<Node<'a>> {
        self.get(key).ok_or_else(|| Diagnostic::error(self.span, format!("this table needs the key `{key}`")))
    }

    fn list<T>(&self, key: &str, item: impl Fn(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.get(key).map_or(Ok(Vec::new()), |node| node.list(item))
    }

    /// The entries of the table under `key`.
    fn each<T>(&self, key: &str, entry: impl Fn(Word, Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        let entries = self.get(key).map_or(Ok(Vec::new()), Node::entries)?;
        entries.into_iter().map(|(name, node)| entry(name, node)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_refused(text: &str, expected: &[&str]) {
        let world = World::in_memory([("p/motet.toml", text)]);
        let shown = world.render(&Config::read(&world, Path::new("p/motet.toml")).unwrap_err());
        expected.iter().for_each(|part| assert!(shown.contains(part), "{shown}"));
    }

    #[test]
    fn keeps_the_order_of_models_and_joins_paths_to_the_folder() {
        let text = "\u{feff}[metamodels]\r\nM = 'ecore'\r\n[programs]\r\nOpt = { file = '../t\\opt.etl', sources = { Z = 'M', A = 'M' } }";
        let config = Config::read(&World::in_memory([("p/q/motet.toml", text)]), Path::new("p/q/motet.toml")).unwrap();
        let program = config.program("Opt").unwrap();
        assert_eq!(program.sources.iter().map(|model| &model.name.text).collect::<Vec<_>>(), ["Z", "A"]);
        assert!(matches!(&program.code, Code::File(file) if file.path == Path::new("p/t/opt.etl")));
        assert!(config.metamodels[0].files[0].is_ecore_itself());
    }

    #[test]
    fn mistakes_are_named_with_their_place() {
        check_refused(
            "[program]\nA = 'a.atl'",
            &["unknown key `program`", "motet.toml:1:2", "did you mean `programs`?"],
        );
        check_refused("[programs]\nA = { file = 'a.atl', alow = [] }", &[":2:23", "did you mean `allow`?"]);
        check_refused("[programs]\nA = 3", &[":2:5", "expected a string"]);
        check_refused("[programs]\nA = {}", &["either `file` or `command`"]);
        check_refused("[programs]\nFlatten = 'a.atl'\n[chains]\nC = ['Flaten']", &[":4:6", "did you mean `Flatten`?"]);
        check_refused("[programs\n", &["motet.toml:1:"]);
    }
}
