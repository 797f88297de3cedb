//! Reading the client's messages.

use std::io::{self, BufRead, Read};

use lsp_server::Message;

/// The next message, or why its body is none. `Message::read` would end the session at such a body, and would
/// allocate whatever length a header claims.
pub(crate) fn read(input: &mut impl BufRead) -> io::Result<Option<serde_json::Result<Message>>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => break,
        }
    }
    let length: u64 = length.ok_or_else(|| io::Error::other("a message has no `Content-Length`"))?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(serde_json::from_slice(&body)))
}
