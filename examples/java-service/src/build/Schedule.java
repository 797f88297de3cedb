package build;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.eclipse.emf.ecore.EObject;

/** The services of the generator. */
public class Schedule {
  /** The tasks of a build, each after those that it needs. */
  public List<EObject> inOrder(EObject build) {
    Set<EObject> done = new LinkedHashSet<>();
    for (EObject task : build.eContents()) {
      visit(task, done);
    }
    return new ArrayList<>(done);
  }

  private static void visit(EObject task, Set<EObject> done) {
    if (!done.contains(task)) {
      for (Object needed : (List<?>) task.eGet(task.eClass().getEStructuralFeature("needs"))) {
        visit((EObject) needed, done);
      }
      done.add(task);
    }
  }
}
