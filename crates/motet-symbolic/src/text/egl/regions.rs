//! The markers of EGL's protected regions. The output folder is taken to be empty, so there is nothing to keep.

use motet_finder::{Form, Lit, Term};
use motet_ir::library::eol;
use motet_ir::library::text::regions::{RegionKind, Style};
use motet_ir::{Op, Value};

use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Item, Sym};

/// Stands for a region's id in a marker.
const ID: &str = "\u{0}";

/// What one template has done about regions.
#[derive(Default)]
pub(super) struct Regions {
    started: Vec<Started>,
    /// The marker that is to end the open region, where there is one.
    open: Vec<(Lit, Term)>,
    has_content_type: Option<Lit>,
}

struct Started {
    happens: Lit,
    id: Term,
    /// What the call gave, until the template writes just that.
    unwritten: Option<Term>,
}

impl Evaluator<'_> {
    /// Gives the innermost buffer the regions of a text that may become part of its own.
    pub(super) fn pass_regions_on(&mut self, inner: Regions) {
        if let Some(buffer) = self.run.texts.egl.buffers.last_mut() {
            let unwritten = |region: Started| Started { unwritten: Some(region.id), ..region };
            buffer.regions.started.extend(inner.started.into_iter().map(unwritten));
        }
    }

    /// An operation of the innermost buffer, with the arguments after `out`.
    pub(super) fn on_regions(&mut self, op: &'static Op, args: &[Sym]) -> Step {
        let Some(mut regions) = self.run.texts.egl.buffers.last_mut().map(|buffer| std::mem::take(&mut buffer.regions))
        else {
            return self.give_up(op.short_name());
        };
        let result = self.cases(args, &mut |this, items| match (op.short_name(), items) {
            ("setContentType", [name]) => this.set_content_type(&mut regions, name),
            ("startPreserve", _) => this.start_region(&mut regions, items),
            ("stopPreserve", _) => this.stop_region(&mut regions),
            ("preserve", [head @ .., body]) => {
                let (first, last) = (this.start_region(&mut regions, head)?, this.stop_region(&mut regions)?);
                let body = this.shown_by(&eol::operator::PLUS, &["".into()], &body.clone().into())?;
                let lines = [first, Sym::known("\n"), body, Sym::known("\n"), last].map(|part| this.string(&part));
                let whole = this.logic().concat(&lines);
                regions.started.last_mut().into_iter().for_each(|region| region.unwritten = Some(whole));
                Ok(this.text_item(whole))
            }
            _ => this.give_up(op.short_name()),
        });
        if let Some(buffer) = self.run.texts.egl.buffers.last_mut() {
            buffer.regions = regions;
        }
        result
    }

    fn set_content_type(&mut self, regions: &mut Regions, name: &Item) -> Step {
        let Some(name) = name.known().and_then(Value::as_str) else { return self.give_up("setContentType") };
        let has_one = regions.has_content_type.unwrap_or(Lit::FALSE);
        regions.has_content_type = Some(self.or(has_one, self.run.guard));
        self.under(!has_one, |this| {
            let Some(style) = Style::of_content_type(name).ok().and_then(|styles| styles.into_iter().next()) else {
                return this.fail().map(drop);
            };
            let mut styles = this.only_if(!this.run.guard, &this.run.texts.egl.styles.clone());
            styles.push((this.run.guard, style));
            this.run.texts.egl.styles = this.grouped(styles);
            Ok(())
        })?;
        Ok(Sym::null())
    }

    /// Takes the two ends of a comment or else none, the id, and whether the region is on.
    fn start_region(&mut self, regions: &mut Regions, args: &[Item]) -> Step {
        let [ends @ .., id, is_on] = args else { return self.fail() };
        let has_style = self.has_style();
        let styles = match ends.iter().map(|end| end.known()?.as_str()).collect::<Option<Vec<_>>>().as_deref() {
            Some([]) => {
                self.fail_if(!has_style);
                self.run.texts.egl.styles.clone()
            }
            Some(&[open, close]) => {
                let (own, is_first) =
                    (Style { open: open.into(), close: close.into() }, self.and(self.run.guard, !has_style));
                let styles = [&self.run.texts.egl.styles[..], &[(is_first, own.clone())]].concat();
                self.run.texts.egl.styles = self.grouped(styles);
                vec![(Lit::TRUE, own)]
            }
            _ => return self.give_up("a region in a computed comment"),
        };
        let is_open = self.any(regions.open.iter().map(|open| open.0));
        self.fail_if(is_open);
        let id = self.shown_by(&eol::operator::PLUS, &["".into()], &id.clone().into())?;
        let (id, is_on, mut first) = (self.string(&id), is_on.known().is_some_and(Value::is_true), Vec::new());
        for (lit, style) in styles {
            let markers =
                [style.begin_marker(RegionKind::Protected, ID, is_on), style.end_marker(RegionKind::Protected, ID)];
            let [begin, end] = markers.map(|marker| {
                let (before, after) = marker.split_once(ID).unwrap_or_default();
                let parts = [self.logic().text(before), id, self.logic().text(after)];
                self.logic().concat(&parts)
            });
            regions.open.push((self.and(self.run.guard, lit), end));
            first.push((lit, self.item(Form::Text, begin)));
        }
        let first = self.join(first);
        regions.started.push(Started { happens: self.run.guard, id, unwritten: Some(self.string(&first)) });
        Ok(first)
    }

    fn stop_region(&mut self, regions: &mut Regions) -> Step {
        let markers = self.only_if(self.run.guard, &regions.open);
        regions.open = self.only_if(!self.run.guard, &regions.open);
        let is_open = self.any(markers.iter().map(|marker| marker.0));
        self.fail_if(!is_open);
        let markers: Vec<_> = markers.into_iter().map(|(lit, marker)| (lit, self.item(Form::Text, marker))).collect();
        Ok(self.join(markers))
    }

    /// Where markers are recognised.
    pub(super) fn has_style(&mut self) -> Lit {
        self.universe.logic.any(self.run.texts.egl.styles.iter().map(|style| style.0))
    }

    /// Notes that the template writes some text. A marker that it spells out itself is not followed.
    pub(super) fn note_written(&mut self, text: &Sym) {
        let term = self.string(text);
        let last = self.run.texts.egl.buffers.last_mut().and_then(|buffer| buffer.regions.started.last_mut());
        if last.and_then(|region| region.unwritten.take_if(|marker| *marker == term)).is_none() {
            let is_marker = |item: &Item| {
                item.known()
                    .and_then(Value::as_str)
                    .is_some_and(|text| text.contains(" begin") && text.contains(" region "))
            };
            let (is_marker, has_style) = (self.any(text.when(is_marker)), self.has_style());
            let is_recognised = self.and(is_marker, has_style);
            self.give_up_if("a marker of a region as plain text", is_recognised);
        }
    }

    /// A text may not have two regions with one id.
    pub(super) fn check_regions(&mut self, regions: &Regions) -> Step<()> {
        self.spend(regions.started.len().pow(2) / 2)?;
        for (index, one) in regions.started.iter().enumerate() {
            for other in &regions.started[..index] {
                let same = self.logic().equal(one.id, other.id);
                let clash = self.logic().all([same, one.happens, other.happens]);
                match one.unwritten.or(other.unwritten) {
                    None => self.fail_if(clash),
                    Some(_) => self.give_up_if("regions that may share an id", clash),
                }
            }
        }
        Ok(())
    }
}
