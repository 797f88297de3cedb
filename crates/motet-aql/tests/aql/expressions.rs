use crate::Zoo;

/// Each line is `expression => result`. A bare `error` or `syntax` stands for any reason.
#[track_caller]
fn check(table: &str) {
    let mut zoo = Zoo::new(&[]);
    let rows = table.lines().filter(|line| !line.trim().is_empty()).map(|line| line.trim().split_once(" => ").unwrap());
    let wrong: Vec<_> = rows
        .map(|(text, expected)| (text, expected, zoo.evaluate(text)))
        .filter(|(_, expected, found)| found != expected && !found.starts_with(&format!("{expected}: ")))
        .map(|(text, expected, found)| format!("{text}\n  expected {expected}\n     found {found}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn operators_bind_as_in_aql() {
    check(
        "1 + 2 * 3 - 4 / 2 => 5
        -2.abs() => -2
        not true and false => false
        true or true xor true => false
        false implies false implies false => false
        1 < 2 == true => true
        true or 1 / 0 = 1 => true
        null or true => error
        let x = 1 in let x = 2, y = x in y => 1
        if null then 1 else 2 endif => null!",
    );
}

#[test]
fn numbers_never_mix() {
    check(
        "7 / 2 => 3
        7 / 2.0 => null!
        1 < 1.5 => error
        1 = 1.0 => false
        2147483647 + 1 => -2147483648
        7.mod(0) => error: division by zero
        7.5.mod(2.0) => 2
        (-2.5).round() => -2
        0.49999999999999994.round() => 0
        1.0 / 0.0 > 1.0 => true
        self.staff->last().badge = 7.toLong() => true
        self.pens.animals.age->sum() = 25.toLong() => true
        Sequence{3, 1.5}->max() => 3.0",
    );
}

#[test]
fn null_has_the_type_of_its_expression() {
    check(
        "self.motto + 1 => '1'
        self.motto.size() => 0
        self.motto.toUpper() => null
        self.motto.isAlpha() => false
        self.pens->last().keeper.name => null
        self.pens->last().keeper.badge + 1.toLong() => error
        self.pens->last().keeper.size() => null!
        self.pens->last().keeper.eContainer() => error
        self.motto->size() => 0
        null <= null => true",
    );
}

#[test]
fn nothing_is_not_null() {
    check(
        "self.nope => null!
        self.nope = null => false!
        self.nope + 'a' => 'a'!
        self.nope.size() => null!
        self.nope->size() => null!
        self.nope->exists(x | true) => null!
        self.pens.animals.legs => Sequence{4, 4, 2}!
        nope => error: there is no variable `nope`",
    );
}

#[test]
fn strings() {
    check(
        r"'it\'s\x21' => 'it\'s!'
        '\ud83d\ude00'.size() => 2
        'hello'.substring(2, 1) => ''
        'hello'.substring(0, 2) => error
        'hello'.index('l', 3) => 4
        'a.b.c'.replace('\\.', '-') => 'a-b.c'
        'abc'.substituteFirst('x', 'y') => 'abc'
        'TRUE'.toBoolean() => true
        ' 1'.toInteger() => error
        'a' + Sequence{1, null, zoo::Diet::HERBIVORE} => 'a1plants'
        'a\n\nb\r\nc'.removeEmptyLines().removeLineSeparators() => 'abc'",
    );
}

#[test]
fn collections_keep_their_kind_and_order() {
    check(
        "OrderedSet{1, 2, 3}->collect(x | x.mod(2)) => OrderedSet{1, 0}
        Sequence{1}->collect(x | Sequence{Sequence{x}, null}) => Sequence{Sequence{1}, null}
        Sequence{Sequence{'a'}, Sequence{'bc'}}.size() => Sequence{1, 2}
        Sequence{1, 2}->reject(x | null) => Sequence{}
        Sequence{1, 2}->forAll(x | null) => false
        Sequence{1, 2, 3}->one(x | x > 1) => false
        Sequence{1, 0}->any(x | 1 / x = 1) => 1
        1->closure(x | if x < 4 then Sequence{2 * x, 2 * x + 1} else null endif) => OrderedSet{2, 3, 4, 5, 6, 7}
        self.pens->sortedBy(p | p.keeper).name => Sequence{'savanna', 'aviary', 'empty'}
        self.pens->sortedBy(p | p.keeper.name) => error
        Sequence{1, 2, 2}->intersection(OrderedSet{2}) => Sequence{2, 2}
        Sequence{1}->union(OrderedSet{2}) => null!
        OrderedSet{1, 2}->append(1) => OrderedSet{2, 1}
        Sequence{1, 2, 3}->drop(3) => error
        Sequence{1, 2}->sep('(', ',', ')', false)->toString() => '(1,2)'",
    );
}

#[test]
fn a_type_is_its_object_in_the_metamodel() {
    check(
        "self.eClass() = zoo::Zoo => true
        zoo::Pen.name => 'Pen'
        zoo::Mammal.isSuperTypeOf(zoo::Bat) => true
        self.eAllContents(self.staff->first().eClass()).name => Sequence{'Ann', 'Bob'}
        let types = {zoo::Bird | zoo::Keeper} in self.eAllContents(types).name => Sequence{'emu', 'Ann', 'Bob'}
        {zoo::Keeper | zoo::Bird}->allInstances().name => Sequence{'emu', 'Ann', 'Bob'}
        self.name.oclIsKindOf(ecore::EString) => true
        self.oclIsKindOf({zoo::Zoo | zoo::Pen}) => false
        self.pens.animals->first().diet.name => 'CARNIVORE'
        self.oclAsType(zoo::Pen) => error
        zoo::Pan => error: `zoo` has no type `Pan`",
    );
}

#[test]
fn objects_and_resources() {
    check(
        "self.staff->first().eInverse().name => OrderedSet{'cityZoo', 'savanna', 'aviary'}
        self.pens->first().eInverse('pen').name => OrderedSet{'lion', 'zebra'}
        self.pens->first().eContainerOrSelf(zoo::Zoo).name => 'cityZoo'
        self.eGet(zoo::Zoo.getEStructuralFeature('tags')) => Sequence{'big', 'old', 'big'}
        self.eResource().getContents(zoo::Zoo).getURIFragment() => Sequence{'/'}
        self.eResource().getURI().lastSegment() => 'zoo.xmi'
        'key'.getProperty() => ''!",
    );
}

#[test]
fn what_is_not_aql_is_refused() {
    check(
        r#"Set{1} => syntax: `Set` starts no collection
        size(self) => syntax: `size` is called on nothing
        self.in => syntax: expected a name, found `in`
        "a" => syntax
        'a => syntax: this string is not closed
        '\q' => syntax
        '\u12é' => syntax
        3000000000 => syntax
        (1 => syntax"#,
    );
    for deep in
        ["(".repeat(100_000), "1+".repeat(100_000), "not ".repeat(100_000), "self".to_owned() + &".a".repeat(100_000)]
    {
        assert!(Zoo::new(&[]).evaluate(&deep).contains("nesting is deeper"));
    }
}
