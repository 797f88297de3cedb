//! The language and its library.

use crate::Shop;

#[track_caller]
fn check(table: &str) {
    Shop::plain().check(table);
}

#[test]
fn syntax() {
    check(
        r"
        1 + 2 * 3 - -2.abs() => 9
        true or true xor true => false
        false implies false implies false => false
        2 * let x = 2, y : Integer[1] = x in y + 3 => 10
        if false then 1 elseif true then 2 else 3 endif => 2
        1--1 => 1
        'it\'s' ' \u00e9\x41\101' => 'it\'s éAA'
        let _'a b' = 1 in _'a b' /* one */ + _name.size() => 7
        Sequence{1..2, 7, 4..3} => Sequence{1, 2, 7}
        * > 1e300 => true
        1 == 1 => error: q:1:3 expected an operator of OCL, found `==`; OCL compares with `=`
        'open => error: q:1:1 this quote is never closed
        '\d' => error: q:1:1 `\d` starts no escape that OCL knows; write a backslash as `\\`
        items->size => error: q:1:12 expected `(`, found the end of the text; `->` calls an operation, as in `->size()`
        ",
    );
}

#[test]
fn numbers() {
    check(
        "
        9223372036854775807 + 1 => 9223372036854775808
        (4294967296 * 4294967296).div(4294967296).mod(7) => 4
        (-9223372036854775807 - 1).div(-1) => 9223372036854775808
        Sequence{(-7).div(2), (-7).mod(2), (-2.5).round(), (-2.5).floor(), 1e10.round()} => Sequence{-3, -1, -2, -3, 10000000000}
        Sequence{6 / 3, 3.max(2.5), 5.oclAsType(Real), 0.3 / 0.1} => Sequence{2.0, 3.0, 5.0, 3.0}
        0.1 + 0.2 = 0.3 and items.price->sum() = 20.3 => true
        (2 / 3 * 3).floor() => 2
        2 / 3 => 0.66666666666666666666666666666667
        Set{1, 1.0}->size() => 1
        1e308 * 10 > 1e308 => true
        1 + 1 / 0 => invalid: q:1:5 division by zero
        * + 1 => invalid
        Sequence{1..20}->iterate(i; s = '1' | s + s).toInteger() => Limit
        ",
    );
}

#[test]
fn a_literal_of_endless_digits_is_refused() {
    check(&format!("{} => error", "9".repeat(100_001)));
}

#[test]
fn strings() {
    check(
        r"
        Sequence{'😀a'.size(), '😀a'.indexOf('a'), 'a'.indexOf('b'), 'aba'.lastIndexOf('a')} => Sequence{3, 3, 0, 3}
        'hello'.substring(2, 4) + 'hello'.at(1).toUpper() => 'ellH'
        'hello'.substring(3, 2) => invalid
        'banana'.replaceAll('a(n)', '$1').substituteAll('b', '.') => '.nna'
        'a1'.matches('\\p{Alpha}\\d') => true
        'a,,b'.tokenize(',', true) => Sequence{'a', ',', ',', 'b'}
        Sequence{' 12'.toInteger(), '1_2'.toInteger(), 'NaN'.toReal(), 'yes'.toBoolean()} => Sequence{12, null, null, null}
        Size::large.toString() + Sequence{'a', Tuple{b = 1}}->toString() => 'largeSequence{\'a\',Tuple{b=1}}'
        ",
    );
}

#[test]
fn null_and_invalid() {
    check(
        "
        offer.name => invalid: q:1:1 `name` is read from null
        offer.name = 'a' and false => false
        offer.name = 'a' or true => true
        offer.name = 'a' implies true => true
        true and offer.name = 'a' => invalid: q:1:10 `name` is read from null
        let n : Boolean = null in Sequence{n and true, n or true, not n, n xor true} => Sequence{null, true, null, null}
        let x = 1 / 0 in 5 => 5
        let x = 1 / 0 in x + 1 => invalid: q:1:9 division by zero
        Sequence{offer.oclIsUndefined(), offer.oclIsInvalid(), offer.name.oclIsInvalid()} => Sequence{true, false, true}
        offer->size() => 0
        let c : Set(Integer) = null in c->isEmpty() => invalid
        Sequence{offer?.name, items.next?.name} => Sequence{null, Sequence{'atlas', 'bag'}}
        items.next.name => invalid
        Sequence{0, -1}->forAll(x | 1 / x > 0) => false
        Sequence{0, 1}->forAll(x | 1 / x > 0) => invalid
        Sequence{null, false}->exists(b | b) => null
        ",
    );
}

#[test]
fn collections() {
    check(
        "
        OrderedSet{3, 1, 2}->append(3)->prepend(2)->insertAt(2, 9) => OrderedSet{2, 9, 1, 3}
        Sequence{1, 2}->union(Sequence{1})->last() => 1
        OrderedSet{1}->union(OrderedSet{2, 1}) => Set{1, 2}
        Bag{1, 1, 1, 2}->intersection(Bag{1, 1}) => Bag{1, 1}
        (Set{1, 2, 3} - Set{2})->symmetricDifference(Set{3, 4}) => Set{1, 4}
        Sequence{Set{Bag{1, 1}}, Sequence{}}->flatten() => Sequence{1, 1}
        Set{1}->product(Set{'a'}) => Set{Tuple{first = 1, second = 'a'}}
        Sequence{1}->at(2) => invalid: q:1:1 index 2 is outside 1..1
        Map{'a' with 1, 'b' <- 2}->including('c', 3)->excluding('a')->values()->sum() => 5
        Sequence{1..9223372036854775807} => Limit
        Sequence{1..40}->iterate(i; s : Sequence(OclAny) = Sequence{} | Sequence{s, s})->size() => 2
        ",
    );
}

#[test]
fn iterators() {
    check(
        "
        items->select(price > 0)->sortedBy(-price).name => Sequence{'atlas', 'pen'}
        items->collect(i | name) => Sequence{'Corner', 'Corner', 'Corner'}
        let price = 5 in items->exists(price = 0) => true
        items->first()->closure(next).name => Bag{'pen', 'atlas', 'bag'}
        Set{1, 2, 3}->exists(a, b, c | a + b + c = 9) => true
        items->one(size = Size::large) and items->isUnique(name) => true
        items->any(price < 0) => invalid: q:1:1 `any` finds no element that fits
        items->iterate(i; s = 0 | s + i.price) => 20.3
        Sequence{2, 1.5, 1}->sortedBy(x | x) => Sequence{1, 1.5, 2}
        Set{true, false}->sortedBy(b | b) => OrderedSet{false, true}
        Sequence{1, 1, 0}->isUnique(x | 1 / x) => false
        Sequence{1, 0, 1}->isUnique(x | 1 / x) => invalid
        Sequence{'a', null}->sortedBy(x | x) => invalid
        ",
    );
}

#[test]
fn types_and_reflection() {
    check(
        "
        shop::Item.allInstances()->selectByKind(Book).pages => Bag{300}
        Book::allInstances()->size() + Size.allInstances()->size() => 3
        items.oclType().name => Sequence{'Item', 'Book', 'Item'}
        items->at(2).oclType() = Book and 1.oclType() = Integer => true
        Set{1}->oclIsKindOf(Collection(Real)) and not Set{1}->oclIsKindOf(Set(String)) => true
        items->first().oclAsType(Book) => invalid: q:1:1 Item { name = 'pen' } cannot be cast to `Book`
        items->first().Shop.name = items->last().oclContainer().oclAsType(Shop).name => true
        oclAsType(ecore::EObject).eClass().getEStructuralFeature('offer').eType.name => 'Item'
        open() => Unsupported
        ",
    );
}

#[test]
fn type_errors_name_the_place_and_the_cure() {
    check(
        "
        nme => error: q:1:1 there is no variable, feature or type `nme` here; did you mean `name`?
        items->select(i | price > 1) => error: q:1:19 there is no variable, feature or type `price` here; did you mean `i.price`?
        offer.pages => error: q:1:7 `Item` has no feature `pages`; `Book` has one: write `.oclAsType(Book).pages`
        items.isEmpty() => error: q:1:7 `Item` has no operation `isEmpty`; a dot asks each element, and `->isEmpty(…)` the collection
        items->forall(true) => error: q:1:8 `OrderedSet(Item)` has no operation `forall`; did you mean `forAll`?
        Set{1}->first() => error: q:1:9 `Set(Integer)` has no operation `first`; a sequence has one: put `->asSequence()` before it
        name.substring('a') => error: q:1:6 `substring` takes (Integer, Integer), but is given (String)
        name + 1 => error: q:1:6 `+` does not apply to `String` and `Integer`; `.toString()` makes a string of any value
        Size::L => error: q:1:7 `Size` has no literal `L`
        oclIsKindOf(Bok) => error: q:1:13 there is no type `Bok`; did you mean `Book`?
        let x : Integer = 1 / 2 in x => error: q:1:19 expected a value of type `Integer`, found one of type `Real`
        name@pre => error
        ",
    );
}

#[test]
fn deep_nesting_is_refused_and_what_is_within_the_limit_runs() {
    for (open, close) in [("(", ")"), ("-(", ")"), ("Set{", "}->size()"), ("1 + ", ""), ("let x = 1 in ", "")] {
        let nested = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        check(&format!("{} => 1\n{} => error", format_args!("({}).min(1)", nested(300)), nested(5000)));
    }
}
