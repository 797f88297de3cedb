use motet_base::Limits;
use motet_text::Error;
use motet_text::sql::{Cell, Database};

const SCHEMA: &str = "CREATE TABLE a (id integer PRIMARY KEY, b text NOT NULL, next integer REFERENCES a);";

fn database(scripts: &[&str]) -> Database {
    Database::new(scripts.iter().copied(), Limits::default()).unwrap()
}

#[test]
fn each_query_starts_from_what_the_scripts_left() {
    let mut database = database(&[SCHEMA]);
    let value = Cell::Text("it's; odd".into());
    let rows = database.query("INSERT INTO a (b) VALUES (?); SELECT id, b, next FROM a", std::slice::from_ref(&value));
    assert_eq!(rows, Ok(vec![vec![Cell::Integer(1), value, Cell::Null]]));
    assert_eq!(database.query("SELECT count(*) FROM a", &[]), Ok(vec![vec![Cell::Integer(0)]]));
    assert_eq!(database.query("SELECT name FROM pragma_table_info('a')", &[]).unwrap().len(), 3);
    assert_eq!(database.query("SELECT cast(x'ff' AS text)", &[]), Ok(vec![vec![Cell::Text("\u{FFFD}".into())]]));
    assert!(database.query("SELECT ?", &[]).is_err() && database.query("SELECT 1", &[Cell::Null]).is_err());
}

#[test]
fn only_a_constraint_rejects() {
    let mut database = database(&[SCHEMA]);
    let mut is_rejected = |query| database.query(query, &[]).unwrap_err().is_rejection;
    assert!(is_rejected("INSERT INTO a (b) VALUES (NULL)"));
    assert!(is_rejected("INSERT INTO a (b, next) VALUES ('', 7)"));
    assert!(!is_rejected("INSERT INTO b VALUES (1)"));
}

#[test]
fn data_may_come_before_its_schema() {
    let rows = database(&["INSERT INTO a (b) VALUES ('x');", SCHEMA]).query("SELECT b FROM a", &[]);
    assert_eq!(rows, Ok(vec![vec![Cell::Text("x".into())]]));
    let failure = Database::new(["INSERT INTO b VALUES (1);", SCHEMA], Limits::default()).err().unwrap();
    assert_eq!(failure.script, Some(0));
}

#[test]
fn no_file_is_touched() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut database) = (folder.path().join("x.db").display().to_string(), database(&[SCHEMA]));
    for statement in [
        format!("ATTACH '{path}' AS x; CREATE TABLE x.t (a)"),
        format!("ATTACH 'file:{path}?mode=rwc' AS x"),
        format!("ATTACH '' || '{path}' AS x"),
        format!("VACUUM INTO '{path}'"),
        format!("SELECT LOAD_EXTENSION('{path}')"),
    ] {
        let Error::Flaw(flaw) = database.query(&statement, &[]).unwrap_err().error else { panic!("{statement}") };
        assert!(flaw.message.contains("may touch no file"), "{statement}: {}", flaw.message);
    }
    let harmless =
        "VACUUM; ATTACH ':memory:' AS hr; PRAGMA journal_mode = WAL; PRAGMA temp_store = FILE; PRAGMA temp_store";
    assert_eq!(database.query(harmless, &[]), Ok(vec![vec![Cell::Integer(2)]]));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn endless_work_meets_a_limit() {
    let limits = Limits { steps: 1_000_000, value_size: 10_000, ..Limits::default() };
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    for (query, flag) in [
        (format!("{endless} SELECT count(*) FROM n"), "--max-steps"),
        (format!("{endless} SELECT i FROM n"), "--max-value-size"),
        ("SELECT randomblob(1000000000)".into(), "--max-value-size"),
    ] {
        let Error::Limit(refusal) = Database::new([&*query], limits).err().unwrap().error else { panic!("{query}") };
        assert!(refusal.help.as_ref().unwrap().contains(flag), "{query}");
    }
}
