package motet;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finding what a program means to call. Each search gives the call, ready to be made, or null if nothing fits. */
final class Calls {
  /** What an argument becomes where it cannot be converted. */
  private static final Object MISFIT = new Object();

  /** Each can hold the values of those before it. */
  private static final List<Class<?>> NUMBERS = List.of(Integer.class, Long.class, Float.class, Double.class);

  /** The one instance that a class of services has in a run. */
  final Map<Class<?>, Object> services = new HashMap<>();

  private final Wire wire;

  Calls(Wire wire) {
    this.wire = wire;
  }

  static Class<?> classNamed(String name, boolean initialises) {
    try {
      return Class.forName(name, initialises, Calls.class.getClassLoader());
    } catch (ClassNotFoundException missing) {
      throw new Refusal(false, "the class `" + name + "` is not on the `classpath`", "");
    } catch (LinkageError broken) {
      throw new Refusal(false, "the class `" + name + "` cannot be loaded", String.valueOf(broken.getMessage()));
    }
  }

  Callable<Object> construct(String name, List<?> args) {
    Constructor<?> found = best(Stream.of(classNamed(name, false).getConstructors()), args);
    if (found == null) {
      throw new Refusal(false, "`" + name + "` has no public constructor that takes " + described(args), "");
    }
    found.trySetAccessible();
    return () -> found.newInstance(fitted(found, args));
  }

  /** A method or a field of an object, or a static one of a class. */
  Callable<Object> member(Object receiver, String name, List<?> args) {
    Class<?> type = receiver instanceof Class<?> named ? named : receiver.getClass();
    boolean onlyStatic = type == receiver;
    Method found = best(methods(type, name).filter(it -> !onlyStatic || Modifier.isStatic(it.getModifiers())), args);
    if (found != null) {
      return () -> accessible(found, type, receiver).invoke(receiver, fitted(found, args));
    }
    for (Field field : type.getFields()) {
      if (args.isEmpty() && field.getName().equals(name) && (!onlyStatic || Modifier.isStatic(field.getModifiers()))) {
        return () -> field.get(receiver);
      }
    }
    return null;
  }

  /** An argument before those of the signature is the receiver, if it is of the class. */
  Callable<Object> invoke(String className, String signature, List<?> args) {
    Class<?> type = classNamed(className, false);
    String wanted = signature.replaceAll("\\s|<.*?>+", "").replace('$', '.');
    Method found =
        Stream.of(type.getMethods()).filter(method -> signatureOf(method).equals(wanted)).findFirst().orElse(null);
    if (found == null) {
      List<String> near = methods(type, wanted.split("\\(")[0]).map(Calls::signatureOf).sorted().toList();
      String note = near.isEmpty() ? "" : "it has `" + String.join("`, `", near) + "`";
      throw new Refusal(false, "`" + className + "` has no public method `" + signature + "`", note);
    }
    boolean hasReceiver = args.size() == found.getParameterCount() + 1;
    Object[] values = fitted(found, args.subList(hasReceiver ? 1 : 0, args.size()));
    if (values == null) {
      throw new Refusal(false, "`" + signature + "` does not take " + described(args), "");
    }
    found.trySetAccessible();
    return () -> found.invoke(hasReceiver && type.isInstance(args.get(0)) ? args.get(0) : owner(type, found), values);
  }

  Callable<Object> imported(List<?> classNames, String name, List<?> args) {
    List<Class<?>> types = new ArrayList<>();
    classNames.forEach(className -> types.add(classNamed((String) className, false)));
    Stream<Method> all = types.stream().flatMap(type -> methods(type, name));
    Method found = best(all.filter(method -> method.getDeclaringClass() != Object.class), args);
    if (found == null) {
      return null;
    }
    Class<?> type = types.stream().filter(found.getDeclaringClass()::isAssignableFrom).findFirst().orElseThrow();
    return () -> found.invoke(owner(type, found), fitted(found, args));
  }

  private Object owner(Class<?> type, Method method) throws ReflectiveOperationException {
    if (!Modifier.isStatic(method.getModifiers()) && !services.containsKey(type)) {
      services.put(type, type.getConstructor().newInstance());
    }
    return services.get(type);
  }

  /** Sorted, since reflection has no fixed order. */
  private static Stream<Method> methods(Class<?> type, String name) {
    Stream<Method> named = Stream.of(type.getMethods()).filter(method -> method.getName().equals(name));
    return named.sorted(Comparator.comparing(Method::toString));
  }

  /** A method of a class that Java keeps to itself can be called only as that of a supertype. */
  private static Method accessible(Method method, Class<?> type, Object receiver) {
    if (method.trySetAccessible()) {
      return method;
    }
    Stream<Class<?>> supertypes =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return supertypes
        .flatMap(supertype -> methods(supertype, method.getName())
            .filter(other -> Arrays.equals(other.getParameterTypes(), method.getParameterTypes()))
            .map(other -> accessible(other, supertype, receiver)))
        .filter(Method::trySetAccessible)
        .findFirst()
        .orElse(method);
  }

  private static String signatureOf(Method method) {
    List<String> types = Stream.of(method.getParameterTypes()).map(Class::getTypeName).toList();
    return method.getName() + "(" + String.join(",", types).replace('$', '.') + ")";
  }

  private static String described(List<?> args) {
    Stream<String> names = args.stream().map(arg -> arg == null ? "null" : arg.getClass().getSimpleName());
    return "(" + String.join(", ", names.toList()) + ")";
  }

  /** Of those that fit, the most specific among those that need the fewest conversions. */
  private <T extends Executable> T best(Stream<T> candidates, List<?> args) {
    T best = null;
    long least = Long.MAX_VALUE;
    for (T candidate : candidates.toList()) {
      Object[] values = fitted(candidate, args);
      if (values != null) {
        long cost =
            IntStream.range(0, values.length).filter(at -> at >= args.size() || values[at] != args.get(at)).count();
        if (cost < least || cost == least && isNarrower(candidate, best)) {
          best = candidate;
          least = cost;
        }
      }
    }
    return best;
  }

  private static boolean isNarrower(Executable one, Executable other) {
    Class<?>[] own = one.getParameterTypes();
    Class<?>[] others = other.getParameterTypes();
    return own.length == others.length
        && !Arrays.equals(own, others)
        && IntStream.range(0, own.length).allMatch(at -> isNarrower(boxed(own[at]), boxed(others[at])));
  }

  private static boolean isNarrower(Class<?> one, Class<?> other) {
    return other.isAssignableFrom(one) || NUMBERS.contains(one) && NUMBERS.indexOf(one) < NUMBERS.indexOf(other);
  }

  private static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  /** The arguments as a method takes them, or null. */
  private Object[] fitted(Executable callee, List<?> args) {
    Class<?>[] types = callee.getParameterTypes();
    Object[] values = converted(types, args);
    if (values == null && callee.isVarArgs() && args.size() >= types.length - 1) {
      List<Object> packed = new ArrayList<>(args.subList(0, types.length - 1));
      packed.add(args.subList(types.length - 1, args.size()));
      return converted(types, packed);
    }
    return values;
  }

  private Object[] converted(Class<?>[] types, List<?> args) {
    if (types.length != args.size()) {
      return null;
    }
    Object[] values = IntStream.range(0, types.length).mapToObj(at -> converted(types[at], args.get(at))).toArray();
    return Stream.of(values).anyMatch(value -> value == MISFIT) ? null : values;
  }

  private Object converted(Class<?> declared, Object value) {
    Class<?> type = boxed(declared);
    if (value == null || type.isInstance(value)) {
      return value == null && declared.isPrimitive() ? MISFIT : value;
    } else if (value instanceof Number number && isNarrower(value.getClass(), type)) {
      List<Object> widened = List.of(0, number.longValue(), number.floatValue(), number.doubleValue());
      return widened.get(NUMBERS.indexOf(type));
    } else if (value instanceof Collection<?> items && type.isArray()) {
      Object[] values = items.stream().map(item -> converted(type.getComponentType(), item)).toArray();
      if (Stream.of(values).anyMatch(item -> item == MISFIT)) {
        return MISFIT;
      }
      Object array = Array.newInstance(type.getComponentType(), values.length);
      IntStream.range(0, values.length).forEach(at -> Array.set(array, at, values[at]));
      return array;
    } else if (value instanceof Collection<?> items) {
      Collection<Object> ofEmf = wire.elements == null ? null : wire.elements.newEList();
      Stream<Collection<Object>> kinds = Stream.of(new ArrayList<>(), new LinkedHashSet<>(), ofEmf);
      for (Collection<Object> kind : kinds.filter(Objects::nonNull).filter(type::isInstance).toList()) {
        kind.addAll(items);
        return kind;
      }
    }
    return MISFIT;
  }
}
