//! Java sources with inherited tests, woven into Java and JUnit. Internal to motet.
