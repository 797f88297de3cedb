package motet;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Objects;
import org.opentest4j.TestAbortedException;

/** One run of a woven test, for one class. It works by reflection, since tests and constructors may be private. */
public final class Woven {
  private static final ThreadLocal<Woven> RUNNING = new InheritableThreadLocal<>();

  private final Class<?> tested;
  private final String constant;
  private Object current;

  private Woven(Class<?> tested, String constant) {
    this.tested = tested;
    this.constant = constant;
  }

  /** Runs the method at an address, {@code class#method}, for a class or for one constant of an enum. */
  public static void test(String tested, String constant, String address) {
    try {
      RUNNING.set(new Woven(load(tested), constant));
      inherited(address);
    } catch (ClassNotFoundException missing) {
      throw thrown(missing);
    } finally {
      RUNNING.remove();
    }
  }

  /** Runs more tests on the same {@code Current}. */
  public static void inherited(String... addresses) {
    try {
      for (String address : addresses) {
        String[] parts = address.split("#");
        Method method = Objects.requireNonNull(method(load(parts[0]), parts[1]),
            parts[0] + " has no tests here: put the test classes of its module first on the classpath");
        if (Modifier.isStatic(method.getModifiers())) {
          method.invoke(null);
        } else {
          Object current = RUNNING.get().current();
          method.invoke(current, current);
        }
      }
    } catch (ReflectiveOperationException failure) {
      throw thrown(failure);
    }
  }

  /** {@code new Current(...)}. The marker was made in a method that has the constructor's parameters. */
  public static Object create(Object marker, Object[] arguments) {
    Class<?> tested = RUNNING.get().tested;
    Class<?>[] types = marker.getClass().getEnclosingMethod().getParameterTypes();
    try {
      for (Constructor<?> constructor : tested.getDeclaredConstructors()) {
        if (Arrays.equals(constructor.getParameterTypes(), types) && !Modifier.isAbstract(tested.getModifiers())) {
          return opened(constructor).newInstance(arguments);
        }
      }
      if (types.length == 0 && method(tested, "Current$") != null) {
        return make(tested);
      }
    } catch (ReflectiveOperationException failure) {
      throw thrown(failure);
    }
    String[] names = Arrays.stream(types).map(Class::getSimpleName).toArray(String[]::new);
    throw new TestAbortedException("no constructor " + tested.getSimpleName() + "(" + String.join(", ", names) + ")");
  }

  private Object current() throws ReflectiveOperationException {
    if (current == null) {
      current = constant == null ? make(tested) : opened(tested.getDeclaredField(constant)).get(null);
    }
    return current;
  }

  private static Object make(Class<?> type) throws ReflectiveOperationException {
    Method maker = method(type, "Current$");
    if (maker != null) {
      return Objects.requireNonNull(maker.invoke(null), "the Test Current of " + type.getSimpleName() + " gives null");
    }
    if (type.isEnum()) {
      return type.getEnumConstants()[0];
    }
    if (type.isMemberClass() && !Modifier.isStatic(type.getModifiers())) {
      Class<?> outer = type.getDeclaringClass();
      return opened(type.getDeclaredConstructor(outer)).newInstance(make(outer));
    }
    return opened(type.getDeclaredConstructor()).newInstance();
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, Woven.class.getClassLoader());
  }

  private static Method method(Class<?> type, String name) {
    return Arrays.stream(type.getDeclaredMethods()).filter(method -> method.getName().equals(name))
        .findAny().map(Woven::opened).orElse(null);
  }

  private static <T extends AccessibleObject> T opened(T member) {
    member.setAccessible(true);
    return member;
  }

  /** Throws what the test threw, checked or not. */
  @SuppressWarnings("unchecked")
  private static <T extends Throwable> RuntimeException thrown(ReflectiveOperationException failure) throws T {
    throw (T) (failure instanceof InvocationTargetException ? failure.getCause() : failure);
  }
}
