//! Readers of generated text: parsers, SQL and triples. Internal to motet.
