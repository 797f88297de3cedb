//! The symbolic evaluator says what the engine does, on programs that use what it follows.

use std::path::Path;
use std::sync::Arc;

use motet_base::{THREAD_STACK, World};
use motet_project::{Flags, Project, Searchable};
use motet_search::solve::{Bounds, Pinned, agreement, pinned};
use motet_search::{Placement, Sampler};

const SHOP: &str = "package shop;
    enum Size { small; large; }
    class Shop { attr String[1] name; val Item[*]#shop items; ref Item[*] featured; }
    abstract class Item { attr String name; attr int price; attr Size size; ref Shop#items shop; ref Item next; }
    class Book extends Item { attr String[*] tags; }
    class Toy extends Item { attr boolean noisy; }";

const TREE: &str = "package tree;
    class Node { attr String[1] label; attr int weight; val Node[0..3]#parent children; ref Node#children parent; ref Node[*] links; }";

const CONFIG: &str = "[metamodels]\nShop = 'shop.emf'\nTree = 'tree.emf'\n[programs]\n";

const ATL: &str = "module P; create OUT : Tree from IN : Shop;
    helper def : made : Integer = 0;
    helper context Shop!Item def : ends(fuel : Integer) : Boolean =
        if self.next.oclIsUndefined() then true else if fuel = 0 then false else self.next.ends(fuel - 1) endif endif;
    rule Shop2Node { from s : Shop!Shop to n : Tree!Node (
        label <- s.name.toUpper() + s.items->select(i | i.size = #large)->size(),
        weight <- s.items->collect(i | i.price)->iterate(p; sum : Integer = 0 | sum + p),
        children <- s.items->sortedBy(i | i.price),
        links <- s.featured->collect(i | thisModule.Tag(i))) }
    rule Book2Node { from b : Shop!Book (b.ends(2)) to n : Tree!Node (
        label <- if b.tags->includes('new') then b.tags->first() else b.name.substring(1, 2) endif, links <- b.next) }
    rule Toy2Node { from t : Shop!Toy (t.noisy or t.price > 10) to n : Tree!Node (label <- t.name, weight <- 100 div t.price)
        do { thisModule.made <- thisModule.made + 1; if (thisModule.made > 1) { n.label <- 'again'; } } }
    unique lazy rule Tag { from i : Shop!Item to n : Tree!Node (label <- 'tag') }";

const ETL: &str = r#"pre { var count = 0; }
    rule Shop2Node transform s : Shop!Shop to n : Tree!Node {
        n.label = s.name + ":" + s.items.size();
        n.children ::= s.items;
        for (item in s.featured) {
            if (item.name.isUndefined()) continue;
            if (item.name.startsWith("x")) break;
            n.links.add(item.equivalent());
        }
    }
    @greedy
    rule Item2Node transform i : Shop!Item to n : Tree!Node {
        guard : i.price <> 7
        count++;
        n.label = i.name.ifUndefined("none");
        n.weight = i.price * 2 + count;
        if (i.next.isDefined() and i.next <> i) n.parent ::= i.next;
    }
    post { (Tree!Node.all.select(n | n.parent.isUndefined()).size() + " roots").println(); }"#;

const LAZY_ETL: &str = r#"rule Shop2Node transform s : Shop!Shop to n : Tree!Node {
        n.label = s.featured.collect(i | i.name).concat(",");
        var seen : Set;
        var item = s.featured.first();
        while (item.isDefined() and not seen.includes(item)) { seen.add(item); item = item.next; }
        n.links.addAll(seen.equivalent());
    }
    @lazy
    rule Book2Node transform b : Shop!Book to n : Tree!Node { n.label = "book"; n.links ::= Sequence{b.next}; }"#;

const PRUNE: &str = "module Q; create OUT : Tree from IN : Tree;
    rule Keep { from n : Tree!Node (n.weight >= 0) to m : Tree!Node (
        label <- n.label + Tree!Node.allInstancesFrom('IN')->asSequence()->indexOf(n), children <- n.children) }";

const EMFTVM: &str = "-- @atlcompiler emftvm
    module P; create OUT : Tree from IN : Shop;
    rule Shop2Node { from s : Shop!Shop to n : Tree!Node (label <- s.name.debug('shop'), children <- s.items,
        links <- Shop!Book.allInstances()->select(b | b.shop = s)->collect(b | thisModule.resolveTemp(b, 'n'))) }
    rule Item2Node { from i : Shop!Item (i.price <> 3) to n : Tree!Node (label <- i.name, weight <- i.price.debug()) }";

const DELETING_ETL: &str = r#"@greedy
    rule Item2Node transform i : Shop!Item to n : Tree!Node { n.label = i.size.name; n.weight = i.price; }
    rule Shop2Node transform s : Shop!Shop to n : Tree!Node {
        n.label = s.name;
        for (item in s.items) { n.children.add(item.equivalent()); }
        n.links ::= s.featured;
    }
    post { delete Tree!Node.all.select(n | n.weight > 4); }"#;

fn check(files: &[(&str, &str)], entries: &str, subject: &str) {
    check_orders(files, entries, subject, &[false, true]);
}

fn check_orders(files: &[(&str, &str)], entries: &str, subject: &str, exact_orders: &[bool]) {
    let config = format!("{CONFIG}{entries}");
    let all =
        [("shop.emf", SHOP), ("tree.emf", TREE), ("motet.toml", &config)].into_iter().chain(files.iter().copied());
    let world = Arc::new(World::in_memory(all));
    let run = || {
        let refused = |error| panic!("{}", world.render(&error));
        let project = Project::open(world.clone(), Path::new("motet.toml"), Flags::default()).map_err(refused).unwrap();
        let subject = project.subject(&subject.into()).map_err(refused).unwrap();
        let searchable = Searchable::new(&project, &subject, &mut Vec::new()).map_err(refused).unwrap();
        for &exact_order in exact_orders {
            let bounds = Bounds { scope: 2, loose: true, exact_order, explains: false };
            let result = agreement(&searchable, bounds, 12, 1).expect("the encoding fits its budget");
            if let Some((input, difference)) = result.difference {
                panic!("{difference}\n{}", motet_notation::print(&input, searchable.space.inputs[0].resource));
            }
            assert!(result.same >= 8, "only {} inputs were compared; it gave up on {:?}", result.same, result.unknown);
        }
        check_pinned(&searchable);
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(THREAD_STACK).spawn_scoped(scope, run).unwrap().join().unwrap()
    });
}

/// On larger inputs than the solver's, each given as it is.
fn check_pinned(searchable: &Searchable) {
    const INPUTS: u64 = 40;
    let (sampler, mut agreed) = (Sampler::new(&searchable.space, &[]), 0);
    for seed in 0..INPUTS {
        let Some(base) = sampler.sample(seed as usize % 30, Placement::Loose, seed) else { continue };
        let (mut space, shown) =
            (searchable.space.clone(), motet_notation::print(&base, searchable.space.inputs[0].resource));
        (space.base, space.inputs) = (base, Vec::new());
        match pinned(&Searchable { subject: searchable.subject, space }) {
            Pinned::Agrees => agreed += 1,
            Pinned::Declines(_) => {}
            Pinned::Differs(difference) => panic!("{difference}\n{shown}"),
        }
    }
    assert!(agreed * 100 >= INPUTS * 85, "only {agreed} inputs were accepted");
}

#[test]
fn atl_on_emftvm_with_debugging_output() {
    check(&[("p.atl", EMFTVM)], "P = 'p.atl'", "P");
}

#[test]
fn etl_that_deletes() {
    check_orders(&[("p.etl", DELETING_ETL)], "P = 'p.etl'", "P", &[false]);
}

#[test]
fn atl_with_helpers_lazy_rules_and_a_counter() {
    check(&[("p.atl", ATL)], "P = 'p.atl'", "P");
}

#[test]
fn etl_with_loops_globals_and_printing() {
    // Rules that ask for each other's results in every order are beyond the size of an encoding.
    check_orders(&[("p.etl", ETL)], "P = 'p.etl'", "P", &[false]);
}

#[test]
fn etl_with_a_lazy_rule_and_a_while_loop() {
    check(&[("p.etl", LAZY_ETL)], "P = 'p.etl'", "P");
}

#[test]
fn a_chain_that_looks_at_the_order_between_its_steps() {
    check(&[("p.etl", LAZY_ETL), ("q.atl", PRUNE)], "P = 'p.etl'\nQ = 'q.atl'\n[chains]\nC = ['P', 'Q']", "C");
}

#[test]
fn aql_with_null_nothing_and_the_layout_of_acceleo_4() {
    let module = "[module p('shop')/]
[comment @main/]
[template public main(s : shop::Shop)]
  [file ('out', append)]
    [s.items.next.price->sum()/] [s.items.price->min() > 3.toLong()/] [s.items.tags->size()/] [s.items.noisy/]
    [s.items->reject(i | i.next.noisy).price/] [s.featured->closure(i | i.next)->size()/]
    // [for (i | s.items) separator(';')]
         [iIndex/] [i.next.lines()/]
       [/for]
  [/file]
[/template]
[template public lines(b : shop::Book)]
  [b.eContainerOrSelf(shop::Shop).name + b.price/]
  end
[/template]";
    check(&[("p.mtl", module)], "P = 'p.mtl'", "P");
}

#[test]
fn a_map_that_grows_under_a_condition() {
    let module = "module P; create OUT : Tree from IN : Shop;
    helper def : byPrice : Map(Integer, Shop!Item) = Shop!Item.allInstances()->iterate(i; all : Map(Integer, Shop!Item) =
        Map{} | if i.size = #large then all->including(i.price, i) else all endif);
    rule Item2Node { from i : Shop!Item to n : Tree!Node (
        label <- 'item', weight <- thisModule.byPrice.getKeys()->size(), links <- thisModule.byPrice.get(i.price)) }";
    check(&[("p.atl", module)], "P = 'p.atl'", "P");
}
