//! Indices into a schema and a store.

macro_rules! schema_ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Ids count up from 0, and stay the same when their schema is extended.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

schema_ids! {
    PackageId,
    ClassId,
    FeatureId,
    /// A data type or an enumeration.
    DataTypeId,
    /// A literal of an enumeration.
    LiteralId
}

/// Marks an id as the schema's rather than the store's.
const META: u32 = 1 << 31;

macro_rules! store_ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Whether this belongs to a metamodel of the schema. Such things are shared, and cannot be changed.
            #[inline]
            pub fn is_meta(self) -> bool {
                self.0 & META != 0
            }

            /// Counts up from 0 in order of creation, for a store's and for its schema's separately.
            #[inline]
            pub fn index(self) -> usize {
                (self.0 & !META) as usize
            }

            /// The id after its store has joined a schema that had `offset` of these.
            pub(crate) fn frozen(self, offset: usize) -> Self {
                if self.is_meta() { self } else { Self((self.0 + offset as u32) | META) }
            }
        }
    )*};
}

impl ObjectId {
    /// Undoes `frozen`, for the store that is joining the schema.
    pub(crate) fn thawed(self, offset: usize) -> Self {
        self.index().checked_sub(offset).map_or(self, |index| ObjectId(index as u32))
    }
}

store_ids! {
    ObjectId,
    /// A model: the objects of one file, or of one output.
    ResourceId
}
