//! Rule scheduling. Each language's module mirrors the engine's, with every record of the trace under a guard.

mod atl;
mod etl;

use motet_ir::Unit;
use motet_ir::rules::Request;

use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::value::Sym;

#[derive(Default)]
pub(crate) struct Traces {
    atl: atl::Trace,
    etl: etl::Trace,
}

impl Evaluator<'_> {
    pub(crate) fn request(&mut self, unit: &Unit, request: &Request, args: Vec<Sym>) -> Step {
        self.run.heap.note_read(Region::Trace);
        match request {
            Request::Atl(request) => self.atl_request(unit, request, args),
            Request::Etl(request) => self.etl_request(unit, request, args),
            Request::Satisfies => self.cases(&args, &mut |this, items| this.satisfies(unit, &items[0], &items[1])),
            Request::Text(request) => {
                self.note_writing();
                self.text_request(unit, request, &args)
            }
        }
    }
}
