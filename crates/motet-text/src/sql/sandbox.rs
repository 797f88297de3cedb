//! A SQLite that touches no file, and whose work is bounded.

use motet_base::Limits;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;

/// The instructions between two looks at the count. Each is one step.
const STRIDE: u16 = 100;
/// The bytes that all databases together may take. Steps alone do not bound that.
pub(super) const MOST_MEMORY: u64 = 1 << 30;
/// The pragmas that may take an argument. Others, such as `temp_store` and `journal_mode`, then do nothing.
const PRAGMAS: &str = "application_id case_sensitive_like defer_foreign_keys foreign_key_check foreign_key_list \
    foreign_keys ignore_check_constraints index_info index_list index_xinfo integrity_check legacy_alter_table \
    quick_check recursive_triggers table_info table_list table_xinfo user_version";

pub(super) fn open(limits: Limits) -> rusqlite::Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    connection.pragma_update(None, "foreign_keys", true)?;
    connection.query_row(&format!("PRAGMA hard_heap_limit = {MOST_MEMORY}"), [], |_| Ok(()))?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, limits.value_size.try_into().unwrap_or(i32::MAX))?;
    connection.authorizer(Some(authorize));
    Ok(connection)
}

/// Interrupts whatever runs once the connection has taken the limit of steps from now.
pub(super) fn start_counting(connection: &Connection, limits: Limits) {
    let mut steps = 0u64;
    let is_spent = move || {
        steps += u64::from(STRIDE);
        steps > limits.steps
    };
    connection.progress_handler(STRIDE.into(), Some(is_spent));
}

fn authorize(context: AuthContext) -> Authorization {
    match context.action {
        // `VACUUM` attaches its target too. A database without a name is in memory, as `temp_store` says.
        AuthAction::Attach { filename: "" | ":memory:" } => Authorization::Allow,
        // A name that is computed arrives as unknown.
        AuthAction::Attach { .. } | AuthAction::Unknown { .. } => Authorization::Deny,
        AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => Authorization::Deny,
        AuthAction::Pragma { pragma_name, pragma_value: Some(_) }
            if !PRAGMAS.split(' ').any(|name| name.eq_ignore_ascii_case(pragma_name)) =>
        {
            Authorization::Ignore
        }
        _ => Authorization::Allow,
    }
}
