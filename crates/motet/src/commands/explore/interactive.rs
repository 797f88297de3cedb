//! Following one path by answering questions, on a terminal or from a pipe.

use std::io::{BufRead, IsTerminal};

use motet_base::{Diagnostic, Result, Span};
use motet_explore::{Explorer, Stop, Walk};
use motet_search::Space;

use super::listing;
use crate::console::{Console, Status};

enum Reply<T> {
    Choice(T),
    Back,
    Quit,
}

struct Dialogue<'a> {
    console: &'a Console,
    space: &'a Space,
    status: Status,
}

/// Asks for a rule, unless there is just one, and then at each of its decisions.
pub fn talk(console: &Console, explorer: &mut Explorer, space: &Space, rule: Option<&str>) -> Result<Status> {
    let names = match rule {
        Some(rule) => vec![rule.to_owned()],
        None => explorer.names()?,
    };
    let mut dialogue = Dialogue { console, space, status: Status::Fine };
    loop {
        let rule = match &names[..] {
            [] => return Err(Diagnostic::plain("the program has no rule to follow")),
            [only] => only,
            _ => match dialogue.choose_rule(&names)? {
                Reply::Choice(index) => &names[index],
                Reply::Back => continue,
                Reply::Quit => break,
            },
        };
        if !dialogue.follow(explorer, rule)? {
            break;
        }
    }
    Ok(dialogue.status)
}

impl Dialogue<'_> {
    fn choose_rule(&self, names: &[String]) -> Result<Reply<usize>> {
        names.iter().zip(1..).for_each(|(name, number)| self.console.print(&format!("{number:>3}  {name}\n")));
        self.ask("Which rule? [number or name, q(uit)]", |reply| {
            let by_number = reply.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            by_number.filter(|&index| index < names.len()).or(names.iter().position(|name| name == reply))
        })
    }

    /// Whether the user went back past the first question, and did not quit.
    fn follow(&mut self, explorer: &mut Explorer, rule: &str) -> Result<bool> {
        let mut answers = Vec::new();
        loop {
            let walk = explorer.walk(rule, &answers)?;
            let reply = match self.show(rule, walk) {
                Some(question) => self.ask(&format!("{question}? [y(es), n(o), b(ack), q(uit)]"), |reply| {
                    let is_among = |words: [&str; 4]| words.iter().any(|word| reply.eq_ignore_ascii_case(word));
                    let yes = is_among(["y", "yes", "t", "true"]);
                    (yes || is_among(["n", "no", "f", "false"])).then_some(yes)
                })?,
                None => self.ask("[b(ack), q(uit)]", |_| None)?,
            };
            match reply {
                Reply::Choice(answer) => answers.push(answer),
                Reply::Back if answers.pop().is_some() => {}
                Reply::Back => return Ok(true),
                Reply::Quit => return Ok(false),
            }
        }
    }

    /// Shows where a walk has led. Gives the question that is open there, if one is.
    fn show(&mut self, rule: &str, Walk { forced, stop }: Walk) -> Option<String> {
        let (console, schema) = (self.console, self.space.base.schema());
        console.print("\n");
        for turn in forced {
            let line = console.world.location(turn.span).map_or(0, |place| place.line);
            let why = if turn.is_certain { "is always" } else { "was only found to be" };
            console.print(&format!("line {line}: `{}` {why} {} here\n", turn.question.text, turn.taken));
        }
        match stop {
            Stop::Fork { span, question, trail } => {
                console.print(&format!("{rule} so far:\n{}{}", listing::so_far(schema, &trail), self.source(span)));
                return Some(question.text);
            }
            Stop::End(path) => {
                console.print(&format!("{rule} ends:\n{}", listing::body(&console.world, self.space, &path)));
                listing::report_faults(console, &path, "this path", &mut Vec::new());
                self.status = self.status.max(Status::found_if(!path.faults.is_empty()));
            }
            Stop::Refused(trail) => console.print(&format!("{rule} does not fire:\n{}", listing::head(schema, &trail))),
            Stop::Unreached => console.print(&format!("no valid input was found that makes {rule} fire\n")),
        }
        None
    }

    /// The line of a decision, with its condition underlined.
    fn source(&self, span: Span) -> String {
        let rendered = self.console.world.render(&Diagnostic::warning(span, ""));
        rendered.lines().skip(1).map(|line| format!("{line}\n")).collect()
    }

    /// A pipe cannot be asked again, so there a wrong reply is an error. Its replies are echoed, as a terminal's are.
    fn ask<T>(&self, prompt: &str, understand: impl Fn(&str) -> Option<T>) -> Result<Reply<T>> {
        let input = std::io::stdin();
        loop {
            self.console.print(&format!("{prompt} "));
            let mut line = Vec::new();
            let read = input.lock().read_until(b'\n', &mut line);
            let length = read.map_err(|error| Diagnostic::plain(format!("cannot read standard input: {error}")))?;
            let line = String::from_utf8_lossy(&line);
            let reply = line.trim_start_matches('\u{FEFF}').trim();
            if length == 0 || !input.is_terminal() {
                self.console.print(&format!("{reply}\n"));
            }
            match (understand(reply), reply) {
                _ if length == 0 => return Ok(Reply::Quit),
                (Some(choice), _) => return Ok(Reply::Choice(choice)),
                (_, "b" | "back") => return Ok(Reply::Back),
                (_, "q" | "quit") => return Ok(Reply::Quit),
                (_, "") => {}
                _ if input.is_terminal() => self.console.print("that is none of the choices\n"),
                _ => return Err(Diagnostic::plain(format!("`{reply}` is none of the choices"))),
            }
        }
    }
}
