//! Inheritance of tests over any class hierarchy. Internal to motet.
