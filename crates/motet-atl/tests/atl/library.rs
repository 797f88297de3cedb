//! EMFVM's expressions and standard library.

use crate::{check, check_expressions};

#[test]
fn numbers() {
    check_expressions(
        "",
        "1 + 2 * 3 - 4 div 3 - -2 => 8
        7 / 2 => 3.5
        1 / 0 => Infinity
        (0 - 7) mod 3 => -1
        2147483647 + 1 => -2147483648
        (0 - 2147483647 - 1) div -1 => -2147483648
        100000.0 * 100 => 1.0E7
        Sequence{1 = 1.0, 1 <> 1.0, 1 < 1.5} => Sequence {true, true, true}
        Sequence{3.max(8.7), 2.5.max(3), 3.floor(), (0 - 2.5).round(), 4.sqrt()} => Sequence {8, 3.0, 3, -2, 2.0}
        (0 - 1).toHexString() => ffffffff
        1 div 0 => !`div` divides by zero
        1 = 'a' => !`=` needs a number after it, found 'a'
        2.5 div 2 => !2.5 has no operation `div` that takes 2
        let x : Integer = 3 in -x => !EMFVM can negate only a literal number (write `0 - x` for `-x`)
        2147483648 => !this number does not fit an Integer of 32 bits",
    );
}

#[test]
fn logic_has_one_level_and_evaluates_everything() {
    check_expressions(
        "",
        "true or false and false => false
        false and OclUndefined => false
        if 'x' then 1 else 2 endif => 2
        false and 1 div 0 = 1 => !`div` divides by zero
        true and OclUndefined => !`and` needs a Boolean, found OclUndefined
        Sequence{1, 0}->exists(x | 1 div x = 1) => !`div` divides by zero",
    );
}

#[test]
fn strings() {
    check_expressions(
        "",
        r"'a' + 1 + #red + Sequence{1.5, 'b'} => a1red[1.5, b]
        'hello'.substring(2, 4) + 'hello'.substring(3, 2) => ell
        Sequence{'hello'.indexOf('l'), 'hello'.lastIndexOf('l'), 'hello'.indexOf('z')} => Sequence {2, 3, -1}
        'banana'.replaceAll('an', 'xy') => bxnxnx
        'banana'.regexReplaceAll('a(n)', '$1_') => bn_n_a
        'a,b,,c,,'.split(',') => Sequence {'a', 'b', '', 'c'}
        '\101\'\\é😀'.size() => 6
        ' a '.trim().toUpperCase().toSequence() => Sequence {'A'}
        'B' < 'a' => true
        'hello'.substring(0, 2) => !`substring(0, 2)` is outside a string of 5 characters
        ' 1'.toInteger() => !`toInteger` needs a whole number, found ' 1'
        'abc'.indexOf('b', 1) => !'abc' has no operation `indexOf` that takes 'b', 1
        'a'.toUper() => !'a' has no operation `toUper` (did you mean `toUpper`?)
        OclUndefined + 'a' => !`+` is applied to an undefined value",
    );
    check("query Q = 'text'.writeTo('out/a.txt');", "true\nout/a.txt: text");
}

#[test]
fn collections() {
    check_expressions(
        "",
        "Set{1}->select(x | true)->collect(x | Sequence{x, #a}) => Sequence {Sequence {1, #a}}
        Sequence{Sequence{}->first(), Sequence{}->sum(), Sequence{1, 2.5}->sum()} => Sequence {OclUndefined, OclUndefined, 3.5}
        Sequence{1, Sequence{2, Set{3}}}->flatten()->subSequence(2, 3)->insertAt(3, 4) => Sequence {2, 3, 4}
        OrderedSet{3, 1}->prepend(1)->insertAt(3, 7)->append(3) => OrderedSet {1, 3}
        Set{1, 2}->symetricDifference(Set{2, 3}) - Set{1} => Set {3}
        Bag{1, 1}->excluding(1) => Bag {1}
        Sequence{Bag{1} = Bag{1}, Set{1, 2} = OrderedSet{2, 1}, Sequence{2}->includes(2.0)} => Sequence {false, true, false}
        Sequence{'bb', 'a', 'cc', 'd'}->sortedBy(x | x.size()) => Sequence {'a', 'd', 'bb', 'cc'}
        Sequence{1, 2}->exists(x, y | x - y = 1) => true
        Sequence{1, 2}->iterate(x, y; n : Integer = 0 | n * 10 + x * y) => 1224
        Map{('a', 1)}->including('b', Tuple{c = 2})->union(Map{('a', 3)}) => Map {('a', 3), ('b', Tuple {c = 2})}
        Sequence{4, 5}->at(3) => !`at(3)` is outside a collection of size 2
        OrderedSet{4}->at(1) => !OrderedSet{4} has no operation `at` that takes 1
        OrderedSet{}->first() => !`first` is applied to an empty OrderedSet
        Sequence{1}->select(x | x) => !`select` needs a Boolean, found 1
        Sequence{1, 'a'}->sortedBy(x | x) => !`sortedBy` needs keys that are all numbers or all Strings, found 'a'
        Sequence{1}->colect(x | x) => !ATL has no iterator `colect` (did you mean `collect`?)",
    );
}

#[test]
fn models_and_reflection() {
    check_expressions(
        "",
        "Shop!Book.allInstances() => OrderedSet {IN!Emma, IN!Zap}
        Shop!Book.allInstances()->first().colours => Sequence {#BLUE, #red}
        Shop!Book.allInstances()->first().colours->first() = #BLUE => true
        Shop!Toy.allInstances()->collect(t | t.refImmediateComposite().refGetValue('name')) => Sequence {'top', 'low'}
        Shop!Toy.allInstances()->last().__xmiID__ => //@shelves.1/@items.1
        Shop!Toy.getInstanceById('IN', '//@shelves.1/@items.1').oclType().allInstances() => OrderedSet {IN!Kite, IN!Ball}
        Shop!Toy.allInstances()->first().eClass() = Shop!\"shop::Toy\" => true
        Sequence{Shop!Toy, Shop!Toy.name, Shop!Toy.conformsTo(Shop!Item), 1.oclType()} => Sequence {Shop!Toy, 'Toy', true, Integer}
        Sequence{1.oclIsKindOf(Real), Set{1}.oclIsKindOf(Collection(OclAny)), OclUndefined.oclIsKindOf(Shop!Toy)} => Sequence {false, true, false}
        Shop!Bok.allInstances() => !the metamodel `Shop` has no class `Bok` (did you mean `Book`?)
        Shop!Book.allInstances()->first().nam => !`Book` has no feature `nam` (did you mean `name`?)
        Shop!Book.allInstances()->first().best.best.best.name => !`name` is read from an undefined value
        Shop!Book.allInstances().name => !`name` is read from a collection (ATL does not collect by itself: write `->collect(e | e.name)`)",
    );
}

#[test]
fn helpers_dispatch_on_the_receiver_alone() {
    check(
        "query Q = Shop!Item.allInstances()->collect(i | i.kind() + i.side() + i.stock)->append(3.half()).toString()
            + 'a'.size() + 'a'.toLower() + OclUndefined.kind();
        helper context OclAny def : kind() : String = 'any';
        helper context OclAny def : size() : String = 'never';
        helper context Shop!Book def : kind(unused : String) : String = 'book';
        helper context Shop!Named def : side() : String = '-named';
        helper context Shop!Priced def : side() : String = '-priced';
        helper context Shop!Toy def : stock : Integer = 99;
        helper context Real def : half() : Real = self / 2;
        helper context String def : toLower() : String = 'mine';",
        "Sequence {'book-priced3', 'any-priced99', 'any-priced10', 'book-priced1', 'any-priced99', 1.5}1mineany",
    );
}

#[test]
fn the_module_is_a_value() {
    check(
        "query Q = Sequence{thisModule.next(), thisModule.next(), let m : OclAny = thisModule in m.next(), thisModule.late};
        helper def : late : Integer = thisModule.n;
        helper def : n : Integer = 0;
        helper def : next() : Integer = thisModule.refSetValue('n', self.n + 1).n;",
        "Sequence {1, 2, 3, OclUndefined}
        suspect: `thisModule.n` is read before it has a value",
    );
}

#[test]
fn runaway_programs_meet_a_limit() {
    let raise = "if this is meant, raise the limit with";
    check(
        "query Q = 1.f(); helper context Integer def : f() : Integer = self.f();",
        &format!("line 1: calls are nested deeper than the limit of 200 ({raise} `--max-call-depth`)"),
    );
    let doubled =
        "'0123456789012345678901234567890123456789'.toSequence()->iterate(c; s : OclAny = 1 | Sequence{s, s})";
    check(
        &format!("query Q = {doubled}.toString();"),
        &format!("line 1: a text is longer than the limit of 100000 bytes ({raise} `--max-value-size`)"),
    );
    check(
        &format!("query Q = {doubled}.flatten();"),
        &format!("line 1: a collection has more than the limit of 100000 elements ({raise} `--max-collection-size`)"),
    );
    for deep in ["(".repeat(100_000), "1 + ".repeat(100_000), "not ".repeat(100_000), "Set(".repeat(100_000)] {
        check(
            &format!("query Q = {deep}"),
            &format!("line 1: nesting is deeper than the limit of 2000 levels ({raise} `--max-nesting`)"),
        );
    }
}
