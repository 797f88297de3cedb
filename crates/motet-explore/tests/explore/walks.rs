use motet_explore::Stop;

use crate::{one_line, with};

const CODE: &str = "@greedy\nrule R transform i : S!Item to l : L!Line {
    guard : i.price > 0
    l.text = i.name;
    if (i.showcase.isDefined()) l.amount = 1;
    if (i.shelf.isDefined()) l.amount = 2;
}";

#[test]
fn only_a_decision_with_two_ways_is_asked() {
    with(&[("t.etl", CODE)], |explorer, _| {
        let mut told = |answers: &[bool]| {
            let walk = explorer.walk("R", answers).unwrap();
            let forced: String =
                walk.forced.iter().map(|turn| format!("{} is {}; ", turn.question.text, turn.taken)).collect();
            one_line(&match walk.stop {
                Stop::Fork { question, trail, .. } => {
                    format!("{} after {} slots", question.text, trail.footprint.pattern.slots.len())
                }
                Stop::End(path) => forced + &path.trail.footprint.print(path.witness.schema()),
                Stop::Refused(trail) => format!("refused where {}", trail.condition()),
                Stop::Unreached => "unreached".into(),
            })
        };
        assert_eq!(told(&[]), "i.price > 0 after 0 slots");
        assert_eq!(told(&[false]), "refused where i.price <= 0");
        assert_eq!(told(&[true]), "i.showcase <> null after 1 slots");
        assert_eq!(told(&[true, false]), "i.shelf <> null is true; Line { text = (i.name), amount = 2 }");
    });
}
