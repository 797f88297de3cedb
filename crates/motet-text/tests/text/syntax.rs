use motet_base::Limits;
use motet_text::{Error, Format};

#[track_caller]
fn accepts(format: Format, text: &str) {
    for text in [text.to_owned(), format!("\u{FEFF}{}\r\n", text.replace('\n', "\r\n"))] {
        assert_eq!(format.check(&text, Limits::default()), Ok(()), "{text}");
    }
}

/// `marked` has the fault between `«` and `»`.
#[track_caller]
fn refuses(format: Format, marked: &str, message: &str) {
    for marked in [marked.to_owned(), format!("\u{FEFF}{marked}")] {
        let mut text = marked.replace(['«', '»'], "");
        let Err(Error::Flaw(flaw)) = format.check(&text, Limits::default()) else { panic!("{text} is accepted") };
        text.insert(flaw.range.end, '»');
        text.insert(flaw.range.start, '«');
        assert_eq!(text, marked, "{}", flaw.message);
        assert!(flaw.message.contains(message), "{}", flaw.message);
    }
}

#[test]
fn xml() {
    accepts(Format::Xml, "<?xml version='1.0'?>\n<!-- é -->\n<a xmlns:p='u' xml:lang='en'><p:b/>&lt;<![CDATA[<]]></a>");
    refuses(Format::Xml, "<a><b/>«<b x='1'>»</a>", "`<b>` is not closed before `</a>`");
    refuses(Format::Xml, "«<a>»<b/>", "ends before `</a>`");
    refuses(Format::Xml, "<a></b«>»", "expected `</a>`");
    refuses(Format::Xml, "<a>«<p:b/>»</a>", "the prefix `p`");
    refuses(Format::Xml, "<a><!-- a «--» b --></a>", "comment");
    refuses(Format::Xml, "<a>é«]]>»</a>", "]]>");
    refuses(Format::Xml, "<a/>«<a/>»", "one root");
    refuses(Format::Xml, "«»", "no XML element");
}

#[test]
fn json() {
    accepts(Format::Json, "{\"a\": [1, 2e400, null, \"é\"]}");
    refuses(Format::Json, "{\n \"é\": [1,\n«]»}", "trailing comma");
    refuses(Format::Json, "[1 «é»]", "expected `,`");
    refuses(Format::Json, "{\"a\": 1«»", "EOF");
}

#[test]
fn java() {
    accepts(Format::Java, "package a;\nimport java.util.*;\n// é\nrecord P(int x) {}\n;enum E { A }");
    accepts(
        Format::Java,
        "class A { int f(Object o) { var record = int.class; return switch (o) { default -> 1; }; } }",
    );
    accepts(Format::Java, "class A { String s = \"\"\"\n  a\n  \"\"\"; Runnable r = A::new; A() { super(); } }");
    accepts(Format::Java, "int count = 0;\nvoid main() {}");
    accepts(Format::Java, "module a.b { requires transitive c; }");
    refuses(Format::Java, "class A { void f() { return 1 «»} }", "expected `;`");
    refuses(Format::Java, "class A «{» void f() {}", "never closed");
    refuses(Format::Java, "class Order «Line» {}", "expected `{`");
    refuses(Format::Java, "class A { int «class»; }", "expected");
}

#[test]
fn sql() {
    accepts(Format::Sql, "-- a;\nCREATE TABLE \"a;\" (b char(64) DEFAULT ';');;\nINSERT INTO elsewhere VALUES (1)");
    accepts(
        Format::Sql,
        "CREATE TEMP TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; END; SELECT 1;",
    );
    accepts(Format::Sql, "");
    refuses(Format::Sql, "INSERT INTO a VALUES ('é');\nCREATE TABLE b (c int,\n«)»;", "syntax error");
    refuses(Format::Sql, "CREATE TABLE Order_ «Line» (c int);", "syntax error");
    refuses(Format::Sql, "CREATE TABLE a (b int)\n«CREATE» TABLE c (d int);", "syntax error");
    refuses(Format::Sql, "CREATE TABLE a (b int«»", "incomplete");
    refuses(Format::Sql, "«CREATE TABLE a (b int, b int);»", "duplicate column");
    refuses(Format::Sql, "CREATE TABLE a (b decimal(4, 2), c integer\n«date» date);", "a comma is missing");
    accepts(
        Format::Sql,
        "CREATE TABLE a (b timestamp with time zone, c int REFERENCES date, d char(4) COLLATE binary);",
    );
    accepts(Format::Sql, "CREATE TABLE a (b int CHECK (b IN (1, NOT date AND time)));");
    accepts(Format::Sql, "CREATE TABLE a AS SELECT max(b, NOT date AND time) FROM c;");
    refuses(Format::Sql, "SELECT 1;«\0»junk", "U+0000");
}

#[test]
fn rdf() {
    let document =
        |body: &str| format!("<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>{body}</rdf:RDF>");
    accepts(Format::Rdf, &document("<rdf:Description rdf:about='#a'/>"));
    refuses(Format::Rdf, &document("«<rdf:Description rdf:about='#a'>»"), "is not closed");
    refuses(Format::Rdf, &document("«<rdf:Description rdf:about='#a b'/>»"), "IRI");
}

#[test]
fn deep_nesting_and_swelling_entities_are_survived() {
    let limits = Limits::default();
    let nested = |open: &str, close: &str| open.repeat(20_000) + &close.repeat(20_000);
    assert_eq!(Format::Xml.check(&nested("<a>", "</a>"), limits), Ok(()));
    assert!(matches!(Format::Java.check(&nested("class A {", "}"), limits), Err(Error::Limit(_))));
    assert!(matches!(Format::Json.check(&nested("[", "]"), limits), Err(Error::Limit(_))));
    let entities: String = (1..9).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    let swelling = format!("<!DOCTYPE a [<!ENTITY e0 'ha'>{entities}]><a>&e8;</a>");
    assert!(matches!(Format::Rdf.check(&swelling, Limits { entity_expansion: 1_000, ..limits }), Err(Error::Limit(_))));
}
