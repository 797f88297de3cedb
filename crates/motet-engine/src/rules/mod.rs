//! Rule scheduling, which has a module for each language.

mod atl;
mod etl;
mod text;

use motet_base::Span;
use motet_ir::rules::Request;
use motet_ir::{Outcome, Value};

use crate::Machine;
use crate::frame::Frame;

/// What the schedulers remember during a run.
#[derive(Default)]
pub(crate) struct Traces {
    atl: atl::Trace,
    etl: etl::Trace,
    text: text::Trace,
}

impl Machine<'_> {
    pub(crate) fn request(&mut self, frame: &Frame, request: &Request, args: &[Value], span: Span) -> Outcome {
        self.site = span;
        match request {
            Request::Atl(request) => self.atl_request(frame.unit, request, args),
            Request::Etl(request) => self.etl_request(frame.unit, request, args),
            Request::Text(request) => self.text_request(frame.unit, request, args),
            Request::Satisfies => {
                Ok(self.satisfies(frame.unit, &args[0], args[1].as_str().unwrap_or_default())?.into())
            }
        }
    }
}
