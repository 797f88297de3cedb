//! EOL's values, statements and operations.

use crate::check;

/// Each program prints with `p(…)`, and what it prints is joined by spaces.
#[track_caller]
fn prints(cases: &[(&str, &str)]) {
    for (code, expected) in cases {
        let program = format!("{code}\noperation p(x) {{ x.print(started.isDefined() ? ' ' : ''); started = true; }}");
        check(&[("main.eol", &format!("var started; {program}"))], expected);
    }
}

#[track_caller]
fn gives(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(expr, expected)| prints(&[(&format!("p({expr});"), expected)]));
}

#[test]
fn operators_group_as_in_epsilon() {
    gives(&[
        ("true or true and false", "false"),
        ("true = 1 = 1", "true"),
        ("not true = false", "true"),
        ("null ?: 1 + 2", "3"),
        ("true ? false : true ? 2 : 3", "3"),
        ("2 - -2 * 3", "8"),
    ]);
}

#[test]
fn numbers_keep_their_java_kinds() {
    gives(&[
        ("0.1 + 0.2", "0.3"),
        ("0.1 + 0.2d", "0.30000000149011613"),
        ("2147483647 + 1", "-2147483648"),
        ("2147483647l + 1", "2147483648"),
        ("(-2147483647 - 1) / -1", "-2147483648"),
        ("-7 / 2", "-3"),
        ("2.pow(40)", "2147483647"),
        ("(-2.5).round()", "-2"),
        ("1 = 1.0", "true"),
        ("Set{1, 1.0, 1l}.size()", "3"),
        ("1e7d", "1.0E7"),
        ("1 / 0", "line 1: division by zero"),
        ("99999999999999999999", "line 1: this integer does not fit in 64 bits"),
    ]);
}

#[test]
fn operators_seldom_fail() {
    gives(&[
        ("'a' < 'b'", "false"),
        ("1 + null", "1"),
        ("'a' * 2", "0"),
        ("Sequence{1, 2, 1} - Set{1}", "Sequence {2}"),
        ("Set{1} = OrderedSet{1}", "false"),
        ("true and 1", "line 1: expected a Boolean, found 1"),
    ]);
}

#[test]
fn collections_keep_their_kinds_and_order() {
    gives(&[
        ("Set{3, 1, 3}.including(2)", "Set {3, 1, 2}"),
        ("Set{1, 2}.collect(x | 0)", "Bag {0, 0}"),
        ("Set{1, 2}.flatten()", "Set {1, 2}"),
        ("Set{Set{1}, Set{1, 2}}.flatten()", "Sequence {1, 1, 2}"),
        ("Sequence{2..0}", "Sequence {2, 1, 0}"),
        ("Sequence{'a', Map{1 = null}}", "Sequence {\"a\", Map {1->}}"),
        ("Sequence{'a', Set{null}}.toString()", "EolSequence [a, EolSet [null]]"),
        ("Sequence{}.empty", "true"),
        ("Set{1}.at(4)", ""),
        ("Sequence{1}.at(4)", "line 1: index 4 is outside a collection of size 1"),
        ("Sequence{Tuple{a = 1}, Tuple{a = 2}}.a", "Sequence {1, 2}"),
        ("Map{1 = 2}.entrySet().first().value", "2"),
    ]);
}

#[test]
fn first_order_operations() {
    gives(&[
        ("Sequence{1, 'a', 2}.select(x : Integer | x > 1)", "Sequence {2}"),
        ("Sequence{1..4}.rejectOne(x | x > 1)", "Sequence {1, 3, 4}"),
        ("Sequence{1..4}.nMatch(x | x > 2, 2)", "true"),
        ("Sequence{1..4}.parallelOne(x | x > 2)", "false"),
        ("Sequence{1, 0}.exists(x | 1 / x = 1)", "true"),
        ("Sequence{2, null, 1.5}.sortBy(x | x)", "Sequence {, 1.5, 2}"),
        ("Sequence{2, 'a'}.sortBy(x | x)", "line 1: the keys 2 and 'a' cannot be compared"),
        ("4.closure(x | x > 1 ? x - 1 : null)", "OrderedSet {3, 2, 1}"),
        ("Sequence{1..4}.aggregate(x | x.mod(2), total + x, 0)", "Map {1->4, 0->6}"),
        ("Sequence{1..3}.mapBy(x | x > 1)", "Map {false->Sequence {1}, true->Sequence {2, 3}}"),
        ("Sequence{1..3}.selct(x | true)", "line 1: there is no operation `selct` (did you mean `select`?)"),
    ]);
    prints(&[(
        "for (n in 2) { var f = func(x | x * n); p(Sequence{1, 2}.collect(f)); p(f.apply(5)); }",
        "Sequence {2, 4} 10",
    )]);
}

#[test]
fn loops_and_jumps() {
    prints(&[
        ("for (x : String in Sequence{1, 'a', null, 'b'}) p(x + loopCount + hasMore);", "a1true b2false"),
        (
            "for (i in 1.to(3)) { for (j in 1.to(3)) { if (j = 2) continue; if (i = 2) breakAll; p(j); } } p('end');",
            "1 3 end",
        ),
        (
            "for (i in 1.to(2)) { switch (i) { case 1: p('a'); continue; case 5: p('b'); break; default: p('c'); } p(i); }",
            "a b 1 c 2",
        ),
        ("var i = 0; while (i < 2) { i++; p(loopCount); }", "1 2"),
        (
            "var s = Sequence{1, 2}; for (x in s) s.add(3);",
            "line 1: the collection was changed during the loop over it (loop over a copy: `.clone()`)",
        ),
        ("for (i in 1) loopCount = 2;", "line 1: `loopCount` cannot be assigned"),
    ]);
}

#[test]
fn variables() {
    prints(&[
        ("var i : Integer; var s : Set; var a : Animal; p(i); p(s); p(a.isDefined());", "0 Set {} false"),
        ("var a = 1; if (true) { var a = 2; } a += 2; (a = 9); p(a);", "3"),
        ("var n; n ?= 1; n ?= 2; p(n); p(nowhere ?: 5); p(n?.missing.isDefined());", "1 5 false"),
        ("var i : Integer = 1.5;", "line 1: expected a value of type `Integer` for `i`, found 1.5"),
        ("var total = 1; p(totl);", "line 1: there is no variable, type or model `totl` (did you mean `total`?)"),
        ("var s = Sequence{}; s.~tag = 1; s.add(2); s.~tag++; p(s.~tag);", "2"),
        ("1.errln('n = ');", "<n = 1\n>"),
    ]);
}

#[test]
fn an_exact_operation_wins_and_then_the_first_that_fits() {
    let operations = "operation Named f() { return 'named'; } operation Animal f() { return 'animal'; }";
    prints(&[
        (&format!("for (x in Named.all) p(x.f()); {operations}"), "named animal animal named"),
        ("p('ab'.length()); p('ab'->length()); operation String length() { return 0; }", "0 2"),
        ("p(1.f()); p(1.f()); @cached\noperation Integer f() { p('ran'); return 2; }", "ran 2 2"),
        ("f(0);\n$pre n > 0\noperation f(n) {}", "line 2: the precondition of `f` does not hold"),
        (
            "f(); operation f() : String { return 1; }",
            "line 1: expected a value of type `String` for the result of `f`, found 1",
        ),
        ("1.twise(); operation Any twice() {}", "line 1: 1 has no operation `twise` (did you mean `twice`?)"),
    ]);
}

#[test]
fn reading_models() {
    gives(&[
        ("Animal.all.name", "Sequence {\"Cow\", \"Goat\", \"Hen\"}"),
        ("In!farm::Animal.allOfType.size()", "2"),
        ("Bird.all.first.diet = Diet#grain", "true"),
        ("Bird.all.first.eContainer.name", "Hill"),
        ("In.getAllOfKind('Bird').first.owningModel = In", "true"),
        ("Bird.all.first.friend.name", "line 1: `name` is read from an undefined value"),
        ("Bird.all.first.leg", "line 1: `Bird` has no property `leg` (did you mean `legs`?)"),
        ("In!Brid.all", "line 1: there is no type `In!Brid` (did you mean `Bird`?)"),
    ]);
}

#[test]
fn changing_models() {
    prints(&[
        (
            "var b = new Out!Bird(name = 'Owl'); var f = new Out!Farm; b.farm = f; p(f.animals.name);",
            "Sequence {\"Owl\"}",
        ),
        ("var f = Farm.all.first; f.animals = f.animals.invert(); p(Animal.all.first.name);", "Hen"),
        (
            "var all = Animal.all; delete all[0]; all[2].friend = all[1]; delete all[1]; p(all[2].rivals); p(all[2].friend);",
            "OrderedSet {} ",
        ),
        (
            "var b; transaction { b = new Bird; Farm.all.first.name = 'x'; abort; } p(Farm.all.first.name); p(Bird.all.size); p(b.legs);",
            "Hill 1 0",
        ),
        (
            "Bird.all.first.weight = 2;",
            "line 1: `weight` holds values of `EDouble`, and cannot take 2 (Epsilon converts nothing on assignment; `.asDouble()` does)",
        ),
        ("Bird.all.clear();", "line 1: this collection cannot be changed (change a copy: `.clone()`)"),
        (
            "new Named;",
            "line 1: `Named` is abstract, so no object of it can be made (make one of a subclass, such as `Farm`, `Animal`, `Bird`)",
        ),
    ]);
}

#[test]
fn java_that_is_not_emulated_is_no_error_of_the_program() {
    gives(&[
        ("Native('java.lang.Math').max(1, 2)", "2"),
        (
            "assertError(new Native('java.io.File')('a'))",
            "Unsupported, line 1: `java.io.File` is Java code that motet does not emulate",
        ),
        ("Sequence{}.stream()", "Unsupported, line 1: `stream` is Java code that motet does not emulate"),
    ]);
}

#[test]
fn runaway_programs_meet_a_limit() {
    let too_large = "Limit, line 1: a collection has more than the limit of 100000 elements";
    let too_long = "Limit, line 1: a text is longer than the limit of 100000 bytes";
    prints(&[
        ("while (true) {}", "Limit, line 1: the run takes more than the limit of 200000 steps"),
        ("f(); operation f() { f(); }", "Limit, line 1: calls are nested deeper than the limit of 200"),
        ("var s = 'a'; while (true) s += s;", too_long),
        ("var s = ''; while (true) s += 'a';", "Limit, line 1: the run takes more than the limit of 200000 steps"),
        ("Sequence{0..2147483647};", too_large),
        ("Sequence{1..40}.powerset();", too_large),
        ("'a'.pad(2147483647, 'b', true);", too_long),
        ("var s = Sequence{}; s.add(s); p(s);", "Sequence {(this Collection)}"),
    ]);
}

#[test]
fn a_long_list_finds_an_element_that_has_changed() {
    prints(&[(
        "var s = 1.to(20).collect(i | Tuple{n = i}); var t = s.first(); p(s.includes(t)); t.n = 99; p(s.includes(t)); p(s.includes(Tuple{n = 1}));",
        "true true false",
    )]);
}

#[test]
fn long_collections_know_what_was_removed() {
    prints(&[
        (
            "var s = 1.to(20).asSet(); s.remove(3); p(s.includes(3)); p(s.add(3)); p(s.includesAll(Set{3, 4}));",
            "false true true",
        ),
        ("var m = Map{1 = 1, 2 = 2, 3 = 3}; m.remove(1); m.put(1, 4); p(m);", "Map {2->2, 3->3, 1->4}"),
    ]);
}

#[test]
fn shared_parts_do_not_multiply_the_work_of_hashing() {
    prints(&[(
        "var s = Sequence{}; for (i in 1.to(500)) s.add(s); p(s.hashCode() = s.clone().hashCode()); p(Map{s = 1}.get(s));",
        "true 1",
    )]);
}
