//! Being killed, a full disk and a closed pipe.

use std::fs;
use std::io::Read;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::hard_input::folder;
use crate::{Example, files_in};

/// `$0` is motet.
fn shell(example: &Example, script: &str) -> Child {
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_motet")]).current_dir(example.0.path());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn outcome(child: Child) -> (Option<i32>, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn when_one_file_does_not_fit_none_is_changed() {
    let rules = "rule A { template : 'long.egl' target : 'a.txt' } rule B { template : 'short.egl' target : 'b.txt' }";
    let long = "text\n".repeat(10_000);
    let example =
        folder(&[("x.egx", rules), ("long.egl", &long), ("short.egl", "new"), ("a.txt", "old"), ("b.txt", "old")]);
    let before = files_in(example.0.path()).len();
    let (status, said) = outcome(shell(&example, "ulimit -f 8; exec \"$0\" run x.egx --out-dir ."));
    assert!(status == Some(2) && said.contains("cannot write `./a.txt`"), "{said}");
    assert_eq!([example.read("a.txt"), example.read("b.txt")], ["old", "old"]);
    assert_eq!(files_in(example.0.path()).len(), before);
}

const TALKATIVE: (&str, &str) = ("x.eol", "for (i in 1.to(20000)) 'one more line'.println();");

#[test]
fn output_that_does_not_fit_is_an_error() {
    let example = folder(&[TALKATIVE]);
    let (status, said) = outcome(shell(&example, "ulimit -f 8; exec \"$0\" run x.eol > printed.txt"));
    assert!(status == Some(2) && said.contains("cannot write to standard output"), "{said}");
}

#[test]
fn a_reader_that_goes_away_is_no_error() {
    let example = folder(&[TALKATIVE]);
    let mut motet = shell(&example, "exec \"$0\" run x.eol");
    drop(motet.stdout.take());
    assert_eq!(outcome(motet), (Some(0), String::new()));
}

/// Runs a black box whose child holds a named pipe open. That pipe ends only when the child does.
#[track_caller]
fn check_black_box_is_ended(timeout: u32, signal: Option<Signal>) {
    let config =
        format!("[programs]\nP = {{ command = ['sh', '-c', 'sleep 600 > pipe & wait'], timeout = {timeout} }}");
    let example = folder(&[("motet.toml", &config)]);
    assert_eq!(outcome(shell(&example, "mkfifo pipe")).0, Some(0));
    let motet = shell(&example, "TMPDIR=$PWD exec \"$0\" run P");
    let mut pipe = fs::File::open(example.0.path().join("pipe")).unwrap();
    signal.into_iter().for_each(|signal| kill_process(Pid::from_child(&motet), signal).unwrap());
    let (status, said) = outcome(motet);
    assert_eq!(status, signal.is_none().then_some(2), "{said}");
    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pipe.read(&mut [0]).unwrap()));
    assert_eq!(ended.recv_timeout(std::time::Duration::from_secs(300)), Ok(0));
}

#[test]
fn a_black_box_is_ended_with_its_children() {
    check_black_box_is_ended(3, None);
    check_black_box_is_ended(600, Some(Signal::TERM));
    check_black_box_is_ended(600, Some(Signal::KILL));
}
