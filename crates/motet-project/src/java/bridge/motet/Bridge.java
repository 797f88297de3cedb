package motet;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** Answers motet's requests, which session.rs describes, one after the other. */
public final class Bridge {
  private static final int MOST_FRAMES = 8;

  private final DataOutputStream out =
      new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final Wire wire = new Wire();
  private final Calls calls = new Calls(wire);
  private final List<?> classpath;

  private Bridge(List<?> classpath) {
    this.classpath = classpath;
  }

  /** Never returns. The JVM ends when standard input does, even while a call hangs. */
  public static void serve(List<?> classpath) throws IOException, InterruptedException {
    Bridge bridge = new Bridge(classpath);
    BlockingQueue<byte[]> requests = new LinkedBlockingQueue<>();
    DataInputStream in = new DataInputStream(System.in);
    new Thread(() -> listen(in, requests)).start();
    System.setIn(InputStream.nullInputStream());
    System.setOut(new PrintStream(bridge.printed, true, StandardCharsets.UTF_8));
    System.setErr(System.out);
    while (true) {
      bridge.send(bridge.answer(requests.take()));
    }
  }

  private static void listen(DataInputStream in, BlockingQueue<byte[]> requests) {
    try {
      while (true) {
        requests.add(in.readNBytes(in.readInt()));
      }
    } catch (IOException ended) {
      Runtime.getRuntime().halt(0);
    }
  }

  private void send(byte[] frame) throws IOException {
    out.writeInt(frame.length);
    out.write(frame);
    out.flush();
  }

  private byte[] answer(byte[] request) throws IOException {
    try {
      Callable<Object> call = find((List<?>) wire.read(new DataInputStream(new ByteArrayInputStream(request))));
      send(new byte[0]);
      return call == null ? reply("none", null) : reply("value", make(call));
    } catch (Refusal refusal) {
      return reply(refusal.isUnsupported ? "unsupported" : "refused", List.of(refusal.getMessage(), refusal.note));
    } catch (InvocationTargetException thrown) {
      return threw(thrown.getCause());
    } catch (ExceptionInInitializerError thrown) {
      return threw(thrown.getCause());
    } catch (Exception | LinkageError | VirtualMachineError error) {
      return reply("refused", List.of("the JVM cannot make this call", error.toString()));
    }
  }

  private Object make(Callable<Object> call) throws Exception {
    try {
      return call.call();
    } finally {
      if (wire.elements != null && wire.elements.takeChange()) {
        throw new Refusal(true, "Java code changes the model", "it is given a copy, which it may only read");
      }
    }
  }

  private byte[] threw(Throwable thrown) throws IOException {
    if (thrown instanceof NoClassDefFoundError && thrown.getCause() instanceof ClassNotFoundException missing) {
      return reply("refused", List.of("the class `" + missing.getMessage() + "` is not on the `classpath`", ""));
    }
    Stream<String> frames =
        Stream.of(thrown.getStackTrace())
            .takeWhile(frame -> !frame.getClassName().matches("(jdk\\.internal\\.reflect|motet)\\..*"))
            .limit(MOST_FRAMES)
            .map(frame -> "at " + frame);
    return reply("threw", List.of(thrown.toString(), String.join("\n", frames.toList())));
  }

  private byte[] reply(String status, Object value) throws IOException {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    wire.write(new DataOutputStream(frame), new Object[] {status, printed.toString(StandardCharsets.UTF_8), value}, 0);
    printed.reset();
    return frame.toByteArray();
  }

  private Callable<Object> find(List<?> request) throws ReflectiveOperationException {
    String kind = (String) request.get(0);
    Object target = request.get(1);
    String name = (String) request.get(2);
    List<?> args = (List<?>) request.get(3);
    switch (kind) {
      case "class":
        Class<?> type = Calls.classNamed(name, false);
        return () -> type;
      case "new":
        return calls.construct(name, args);
      case "method":
        return calls.member(args.get(0), name, args.subList(1, args.size()));
      case "invoke":
        return calls.invoke((String) target, name, args);
      case "imported":
        return calls.imported((List<?>) target, name, args);
      case "begin":
        wire.forgetRemotes();
        calls.services.clear();
        return null;
      default:
        elements().load(kind.equals("metamodels"), args, classpath);
        return null;
    }
  }

  private Elements elements() throws ReflectiveOperationException {
    if (wire.elements == null) {
      for (String part : List.of("common.util.URI", "ecore.EObject", "ecore.xmi.XMIResource")) {
        if (Bridge.class.getResource("/org/eclipse/emf/" + part.replace('.', '/') + ".class") == null) {
          String jars = "add the jars of org.eclipse.emf.common, org.eclipse.emf.ecore and org.eclipse.emf.ecore.xmi";
          throw new Refusal(false, "Java is given a model element, and EMF is not on the `classpath`", jars);
        }
      }
      wire.elements = (Elements) Calls.classNamed("motet.EmfElements", true).getDeclaredConstructor().newInstance();
    }
    return wire.elements;
  }
}
