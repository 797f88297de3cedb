package motet;

import java.util.Collection;
import java.util.List;

/** The copy of a run's models. Only its implementation needs EMF, so other calls work without that. */
interface Elements {
  /**
   * Replaces the metamodels, or else the models. Each file is its path or name, its XMI, the namespaces of its
   * packages, the other URIs that it goes by, and the fragment of each of its elements.
   */
  void load(boolean areMetamodels, List<?> files, List<?> classpath);

  /** Elements of models count up from 0, and those of metamodels down from -1. */
  Object element(int number);

  /** Null for what is no element. */
  Integer numberOf(Object value);

  /** Whether something has changed a model since this was last asked. */
  boolean takeChange();

  Collection<Object> newEList();
}
